"""`seedui site`."""

from pathlib import Path
from typing import Annotated

import typer

from seedui.analysis.examples import starred_examples
from seedui.analysis.figures import Figures
from seedui.analysis.summary import summarise_answers
from seedui.cli.flags import with_location
from seedui.cli.report import AverageFlag
from seedui.errors import SeeduiError
from seedui.location import Location
from seedui.report.leaderboard import leaderboard_files, write_leaderboard
from seedui.review.examples import filled
from seedui.workspace import open_for_report


@with_location
def command(
    location: Location,
    folder: Annotated[
        Path, typer.Argument(metavar="FOLDER", help="A new folder, or an earlier leaderboard.")
    ],
    examples: Annotated[
        bool, typer.Option("--examples", help="Add the starred items, with their images and keys.")
    ] = False,
    average: AverageFlag = None,
) -> None:
    """A leaderboard for GitHub Pages or a static Space, with people's row, the methods and how to cite."""
    with open_for_report(location) as workspace:
        figures = Figures(workspace.store.snapshot())
        starred = filled(starred_examples(figures), workspace.store) if examples else []
    if examples and not starred:
        raise SeeduiError("--examples: no item is starred. Star one on the Compare tab.")
    report = summarise_answers(figures.answers, average=average)
    page = write_leaderboard(leaderboard_files(report, starred), folder)
    print(f"Wrote {page}. Open it in a browser before you publish it.")
    if not report.about.citation.strip():
        print("To have it cite your paper, fill in “How to cite” on the Study tab, under “About the study”.")
