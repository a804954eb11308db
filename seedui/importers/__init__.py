"""Readers of harnesses' output and of responses tables. Each file's form is told from its content."""

from collections.abc import Iterator, Set
from contextlib import closing
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path, PurePath

from seedui.errors import SeeduiError
from seedui.importers import table
from seedui.importers.files import OnDisk, ResultFile, files_at
from seedui.importers.harness import HARNESSES, inspect
from seedui.importers.harness.run import HarnessRun, Origin, ReportedScore
from seedui.importers.table import TableRows, release
from seedui.items.images import Spool
from seedui.items.readers import Request, Row, WrongColumns, stream_rows

_WANTED = (
    "the columns responder, question_id and choice or text, "
    "or to be evalscope's, Inspect's, lmms-eval's or VLMEvalKit's results"
)
_ERRATA = "errata.csv"


@dataclass
class FoundResults:
    """All that the named files and folders hold."""

    encoding: str | None = None
    spool: Spool = field(default_factory=Spool)
    tables: dict[PurePath, TableRows] = field(default_factory=dict)
    releases: dict[PurePath, release.Release] = field(default_factory=dict)
    runs: dict[Origin, list[OnDisk[HarnessRun]]] = field(default_factory=dict)
    """Each file's part of a run."""
    reports: list[ReportedScore] = field(default_factory=list)
    named: set[Origin] = field(default_factory=set)
    """The runs of which the owner named a file, and not just the folder."""
    notes: list[str] = field(default_factory=list)
    _errata: list[ResultFile] = field(default_factory=list)
    _seen: set[PurePath] = field(default_factory=set)

    def read(self, given: Path) -> set[Origin]:
        """Returns the runs that are there."""
        files = files_at(given)
        before = set(self.runs)
        useful = [self._read(file) for file in files]
        if not any(useful):
            raise SeeduiError(
                f"{given.name or given} holds no results. Name a responses CSV, or the output of evalscope, "
                "Inspect, lmms-eval (run with --log_samples) or VLMEvalKit."
            )
        while self._errata:
            file = self._errata.pop()
            if not ((beside := self.releases.get(file.path.parent)) and beside.contents.grades.rulings):
                self.notes.append(f"{file.name} was not applied: `seedui errata import` applies it.")
        return set(self.runs) - before

    def run(self, origin: Origin) -> HarnessRun:
        parts = [part.load() for part in self.runs[origin]]
        return replace(parts[0], samples=[sample for part in parts for sample in part.samples])

    def report_of(self, run: HarnessRun) -> ReportedScore | None:
        origin, fitting = run.origin, self._reports_beside(run.origin)
        if not origin.task and len(fitting) == 1:
            return fitting[0]
        same_task = (each for each in fitting if each.origin.task == origin.task)
        # A subset's name may hold an underscore, and so be taken in part for the task's.
        return run.report or next(same_task, None) or self.group_report_of(origin)

    def group_report_of(self, origin: Origin) -> ReportedScore | None:
        """That of `blink`, for the task `blink_counting`."""
        groups = (
            each for each in self._reports_beside(origin) if origin.task.startswith(f"{each.origin.task}_")
        )
        return next(groups, None)

    def _reports_beside(self, origin: Origin) -> list[ReportedScore]:
        return [each for each in self.reports if replace(each.origin, task=origin.task) == origin]

    def _read(self, file: ResultFile) -> bool:
        if file.path in self._seen:
            return True
        if file.path.name == release.NAME:
            self.releases[file.path.parent] = release.read(file)
            return file.named
        if file.path.name == _ERRATA and not file.named:
            self._errata.append(file)
            return False
        try:
            if file.is_inspect_zip:
                return self._take(file, iter([inspect.unpacked(file)]))
            with (
                file.open() as opened,
                closing(stream_rows(Request(opened, file.name, _is_known, _WANTED, self.encoding))) as rows,
            ):
                return self._take(file, rows)
        except WrongColumns as error:
            if not file.named:
                return False
            raise _explained(file, error) from None
        except OSError as error:
            return self._unread(
                file, SeeduiError(f"{file.name} can't be read: {error.strerror}. Copy it again.")
            )
        except SeeduiError as error:
            return self._unread(file, error)

    def _unread(self, file: ResultFile, error: SeeduiError) -> bool:
        """A report holds no answers, so the import can do without it."""
        if file.named or not any(each.is_report_path(file.path) for each in HARNESSES.values()):
            raise error
        self.notes.append(f"The harness's own score was left out. {error}")
        return False

    def _take(self, file: ResultFile, rows: Iterator[Row]) -> bool:
        self._seen.add(file.path)
        if (first := next(rows, None)) is None:
            self.notes.append(f"{file.name} has no rows.")
            self.tables[file.path] = TableRows(self.spool, file.name, rows)
            return True
        names = first.values.keys()
        if table.is_header(names):
            self.tables[file.path] = TableRows(self.spool, file.name, chain([first], rows))
            for beside in (*file.beside(release.NAME), *file.beside(_ERRATA)):
                self._read(beside)
            return True
        for harness in HARNESSES.values():
            if harness.is_results(names):
                run = harness.read_results(file, chain([first], rows))
                if not run.samples:
                    self.notes.append(f"{file.name} has no samples.")
                    self.reports += filter(None, [run.report])
                    return True
                self.runs.setdefault(run.origin, []).append(OnDisk(self.spool, run))
                if file.named:
                    self.named.add(run.origin)
                for beside in file.beside(pattern) if (pattern := harness.report_pattern(file.path)) else ():
                    self._read(beside)
                return True
            if harness.is_report(names):
                self.reports += harness.read_report(file, [first, *rows])
        return file.named


def _is_known(names: Set[str]) -> bool:
    return table.is_header(names) or any(
        each.is_results(names) or each.is_report(names) for each in HARNESSES.values()
    )


def _explained(file: ResultFile, error: WrongColumns) -> SeeduiError:
    columns = set(error.columns)
    if "messages" in columns and "model" in columns:
        return SeeduiError(f"{file.name} holds requests to a model, and no replies. Name the run's folder.")
    if "question" in columns and not {"choice", "responder"} & columns:
        return SeeduiError(f"{file.name} holds questions, and no one's answers. Open it with --data instead.")
    if file.path.name == _ERRATA:
        return SeeduiError(f"{file.name} holds corrections of keys: `seedui errata import` applies it.")
    return error
