"""The leaderboard: one page that needs nothing else, for GitHub Pages or a static Space."""

import base64
import json
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory

from seedui import wording
from seedui.analysis.examples import Example
from seedui.analysis.summary import Report
from seedui.errors import SeeduiError
from seedui.report.document import Table, TableRow, one_line, printable
from seedui.report.formats import html
from seedui.report.sections import grading, methods, models, opening, plots
from seedui.report.sections.main_table import MainRow, MainTable, as_block, main_table

_PAGE, _README = "index.html", "README.md"
_UNRANKED = ("annotator", "chance", "count")
_MARKER = '<meta name="generator" content="seedui">'
"""It tells a page that may be replaced from anyone else's."""


@dataclass(frozen=True)
class LeaderboardRow:
    kind: str
    """As in `MainRow`, or `count`."""
    shown: TableRow
    scores: Sequence[float | None] = ()
    """To sort by: one for each cell after the first."""


def leaderboard_files(report: Report, examples: Sequence[Example] = ()) -> dict[str, str]:
    """By name. Only `examples` bring a question, an image or a key into them."""
    main = main_table(report)
    if not main.rows:
        raise SeeduiError(
            "The leaderboard has no row yet. It needs a person's answer that counts, or a model's."
        )
    title, table = f"{wording.title(report.dataset.credit.title)} leaderboard", as_block(report, main)
    ranked, fixed = _rows(main, table)
    days = [dates[1] for dates in (report.dates, *(each.dates for each in report.models)) if dates]
    page = html.environment().from_string(_source("page.html"))
    text = page.render(
        title=title,
        marker=_MARKER,
        report=report,
        counts=_counts(report, main),
        last_day=max(days, default=""),
        warnings=opening.warnings(report),
        findings=[
            *opening.findings(report, main)[0 if report.human else 1 :],
            *grading.sample_findings(report),
        ],
        table=table,
        overall_at=len(main.subsets) + 1,
        ranked=ranked,
        fixed=fixed,
        caveats=models.caveats(report),
        overall=plots.accuracy(report, main),
        by_subset=plots.by_column(report, main),
        examples=_pictures(examples) if examples else [],
        methods=methods.paragraphs(report),
        set_up=[*models.setups(report), *models.provenance(report), *grading.judge_set_up(report)],
        styles=html.styles() + _source("page.css"),
        script=_source("page.js"),
    )
    # A Space takes its settings from this file.
    readme = f"---\ntitle: {json.dumps(one_line(title), ensure_ascii=False)}\nsdk: static\n---\n\n"
    return {
        _PAGE: printable(text),
        _README: f"{readme}The leaderboard is `{_PAGE}`, which `seedui site` wrote.\n",
    }


def _source(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")


def _rows(main: MainTable, table: Table) -> tuple[list[LeaderboardRow], list[LeaderboardRow]]:
    """Those that can be sorted, the highest first, and those that stay under them, such as chance."""
    in_table_order = sorted([*main.rows, *main.annotators], key=lambda row: row.kind == "model")
    rows = [
        LeaderboardRow(row.kind, shown, _scores(row))
        for row, shown in zip(in_table_order, table.rows, strict=False)
    ]
    rows += [LeaderboardRow("count", shown) for shown in table.rows[len(rows) :]]
    ranked = [row for row in rows if row.kind not in _UNRANKED]
    ranked.sort(key=lambda row: 1 if (overall := row.scores[len(main.subsets)]) is None else -overall)
    return ranked, [row for kind in _UNRANKED for row in rows if row.kind == kind]


def _scores(row: MainRow) -> list[float | None]:
    """The last is for the column of original keys, where the table has one."""
    return [
        *(cell.accuracy if cell else None for cell in row.cells),
        row.overall.original if row.overall else None,
    ]


def _counts(report: Report, main: MainTable) -> list[str]:
    crowds = [arm.human for arm in report.arms.values()] or [report.human]
    people, listed = sum(each.annotators for each in crowds if each), len(main.of("model"))
    return [
        wording.count(report.dataset.items, "item"),
        *([wording.annotators(people, report.simulated)] if people else []),
        *([wording.count(listed, "model")] if listed else []),
    ]


def _pictures(examples: Sequence[Example]) -> list[tuple[str, str, str]]:
    """Each one's PNG in base 64, its question and its caption. No file is left when a star is taken off."""
    from seedui.report.formats.examples import caption, write_examples

    with TemporaryDirectory(prefix="seedui-") as folder:
        write_examples(examples, Path(folder))
        drawn = [Path(folder, f"{each.name}.png").read_bytes() for each in examples]
    return [
        (base64.b64encode(png).decode(), each.question, caption(each))
        for png, each in zip(drawn, examples, strict=True)
    ]


def write_leaderboard(contents: dict[str, str], folder: Path) -> Path:
    """Into a new folder, or over the page of an earlier one, where all else stays. Returns the page."""
    page, draft = folder / _PAGE, folder / f".{_PAGE}.new"
    try:
        is_own = page.is_file() and _MARKER.encode() in page.read_bytes()
        # A repository that was just cloned has only hidden files.
        if not is_own and (others := sorted(folder.glob("[!.]*"))):
            raise SeeduiError(
                f"{folder} holds {others[0].name}, and is no earlier leaderboard. Name a new or empty folder."
            )
        folder.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_text(contents[_PAGE], encoding="utf-8")
            draft.replace(page)
        finally:
            draft.unlink(missing_ok=True)
        if not is_own:
            (folder / _README).write_text(contents[_README], encoding="utf-8")
    except OSError as error:
        raise SeeduiError(
            f"{folder} can't take the leaderboard: {error.strerror}. Name another folder."
        ) from error
    return page
