"""`seedui tags`: why answers were wrong, as one CSV."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from seedui.analysis.figures import Figures
from seedui.cli.flags import with_location
from seedui.errors import SeeduiError
from seedui.location import Location
from seedui.review import tags
from seedui.wording import count
from seedui.workspace import Workspace

command = typer.Typer(help="Take the tags of wrong answers to and from a CSV.", no_args_is_help=True)

_MOST_LISTED = 10


@command.command("export")
@with_location
def export(location: Location, file: Annotated[Path, typer.Argument(help="The CSV to write.")]) -> None:
    """Write every tag and note, and an empty row for each sampled error that has none."""
    with Workspace.open(location, fall_back=True) as workspace:
        figures = Figures(workspace.store.snapshot())
    if file.is_file() and file.stat().st_size and not tags.is_safe_to_replace(figures, file):
        raise SeeduiError(f"{file} holds something that was not imported. Name another file, or delete it.")
    try:
        file.write_bytes(tags.tags_csv(figures))
    except OSError as error:
        raise SeeduiError(f"{file} can't be written: {error.strerror}. Name another file.") from error
    print(f"Wrote {file}.")


@command.command("import")
@with_location
def import_(
    location: Location,
    file: Annotated[Path, typer.Argument(help="With the columns responder, question_id and tag.")],
) -> None:
    """Store a file's tags and notes. Exits 1 where some rows were left out."""
    with Workspace.open(location, fall_back=True) as workspace:
        done = tags.import_tags(workspace.store, file, location.encoding)
    new = f" New tags: {', '.join(done.new_tags)}." if done.new_tags else ""
    print(f"Answers tagged: {done.changed}. Already here: {done.unchanged}.{new}")
    if done.left_out:
        print(f"Left out {count(len(done.left_out), 'row')}:", file=sys.stderr)
        print(*done.left_out[:_MOST_LISTED], sep="\n", file=sys.stderr)
        raise typer.Exit(1)
