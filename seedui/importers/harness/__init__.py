"""The results of evaluation harnesses. A new harness is a module with what `Harness` lists."""

from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from pathlib import PurePath
from typing import Protocol

from seedui.importers.files import ResultFile
from seedui.importers.harness import evalscope, inspect, lmms_eval, vlmevalkit
from seedui.importers.harness.run import HarnessRun, ReportedScore
from seedui.items.readers import Row


class Harness(Protocol):
    """What a harness's module has. `names` are a table's columns, or a JSON object's fields."""

    NAME: str
    VERDICTS: str
    """A sentence on where its verdicts are, for someone who imported files without them."""

    def is_results(self, names: Set[str]) -> bool: ...
    def is_report(self, names: Set[str]) -> bool: ...
    def read_results(self, file: ResultFile, rows: Iterable[Row]) -> HarnessRun: ...
    def read_report(self, file: ResultFile, rows: Sequence[Row]) -> Iterator[ReportedScore]: ...
    def is_report_path(self, path: PurePath) -> bool:
        """Whether a file that can't be read was, by its name, only a report."""

    def report_pattern(self, path: PurePath) -> str:
        """A glob for the reports of a results file, from its folder. Empty where there can be none."""


_ALL: tuple[Harness, ...] = (evalscope, inspect, lmms_eval, vlmevalkit)
HARNESSES: Mapping[str, Harness] = {harness.NAME: harness for harness in _ALL}
