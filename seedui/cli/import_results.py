"""`seedui import`: a harness's results, or a responses CSV."""

from pathlib import Path
from typing import Annotated

import typer

from seedui.cli.flags import with_location
from seedui.items.points import SCALES
from seedui.location import Location
from seedui.results import import_results
from seedui.workspace import Workspace


@with_location
def command(
    location: Location,
    files: Annotated[
        list[Path],
        typer.Argument(
            metavar="FILE...",
            help="Output of evalscope, Inspect, lmms-eval or VLMEvalKit, or a responses CSV: "
            "files, folders or zips.",
        ),
    ],
    name: Annotated[str, typer.Option(help="What to call a harness's model, if not as its files do.")] = "",
    into_study: Annotated[
        bool, typer.Option("--into-study", help="Count a CSV's people in the study that is run here.")
    ] = False,
    label: Annotated[
        str, typer.Option(help="Added to a CSV's names, to keep them apart from another file's: P1 (LABEL).")
    ] = "",
    merge: Annotated[
        bool, typer.Option("--merge", help="Take one name for one responder, though their answers differ.")
    ] = False,
    coordinates: Annotated[
        str, typer.Option(help=f"The scale of a model's clicks: {', '.join(SCALES)}.")
    ] = "",
) -> None:
    """Add another harness's results, or people's answers from a CSV. It adds all of them or none."""
    with Workspace.open(location, "add") as workspace:
        summary = import_results(
            workspace.store,
            files,
            name=name,
            encoding=location.encoding,
            into_study=into_study,
            label=label,
            merge=merge,
            coordinates=coordinates.lower(),
        )
        print(summary)
