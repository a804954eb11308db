"""The report's files and texts for an owner who has only a browser. They name no annotator."""

import io
import zipfile
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from seedui.analysis.examples import Example
from seedui.analysis.figures import Figures
from seedui.analysis.summary import Average, Report, summarise_answers
from seedui.report import sections
from seedui.report.formats import Format, render, render_checklist, render_main_table, text
from seedui.report.leaderboard import leaderboard_files, write_leaderboard
from seedui.report.release import export
from seedui.report.sections import methods, models
from seedui.store import Store

_FIGURES = Path("figures")


def _latex_with_figures(report: Report) -> bytes:
    from seedui.report.formats.figures import write_figures

    with TemporaryDirectory(prefix="seedui-") as name:
        write_figures(sections.document(report).plots, name / _FIGURES)
        Path(name, "report.tex").write_text(render(report, Format.LATEX, _FIGURES), encoding="utf-8")
        return _zipped(Path(name))


def _methods(report: Report) -> str:
    return text.unwrapped([*methods.paragraphs(report), *methods.set_up(report)])


def _leaderboard(report: Report, examples: Sequence[Example] = ()) -> bytes:
    with TemporaryDirectory(prefix="seedui-") as name:
        write_leaderboard(leaderboard_files(report, examples), Path(name))
        return _zipped(Path(name))


FILES: Mapping[str, Callable[..., str | bytes]] = {
    "report.html": partial(render, form=Format.HTML),
    "report.json": partial(render, form=Format.JSON),
    "report-latex.zip": _latex_with_figures,
    "main-table.tex": partial(render_main_table, form=Format.LATEX),
    "main-table.md": partial(render_main_table, form=Format.MARKDOWN),
    "methods.txt": _methods,
    "checklist.md": partial(render_checklist, form=Format.MARKDOWN),
    "leaderboard.zip": _leaderboard,
}


def report_file(figures: Figures, name: str, by: str = "", average: Average | None = None) -> bytes:
    """One of `FILES`. None shows a key, so taking one is no look."""
    report = summarise_answers(figures.answers, by=[by] if by else None, average=average)
    write = partial(FILES[name], column=by) if by and name.startswith("main-table") else FILES[name]
    content = write(models.without_few_picks(report))
    return content if isinstance(content, bytes) else content.encode()


def leaderboard_with(figures: Figures, examples: Sequence[Example], average: Average | None) -> bytes:
    """It shows the examples' keys."""
    return _leaderboard(summarise_answers(figures.answers, average=average), examples)


def with_examples(examples: Sequence[Example], archive: bytes = b"") -> bytes:
    """The zip, or a new one, with these in its folder of figures. They show their keys."""
    from seedui.report.formats.examples import write_examples

    with TemporaryDirectory(prefix="seedui-") as name:
        write_examples(examples, name / _FIGURES, _FIGURES)
        return _zipped(Path(name), archive)


def release_zip(store: Store) -> bytes:
    """It holds the keys."""
    with TemporaryDirectory(prefix="seedui-") as name:
        export(store, Path(name))
        return _zipped(Path(name))


def _zipped(folder: Path, onto: bytes = b"") -> bytes:
    buffer = io.BytesIO(onto)
    with zipfile.ZipFile(buffer, "a", zipfile.ZIP_DEFLATED) as archive:
        for path in sorted(filter(Path.is_file, folder.rglob("*"))):
            archive.write(path, path.relative_to(folder))
    return buffer.getvalue()
