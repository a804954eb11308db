"""`seedui items`: what has changed in the questions, and what becomes of their answers."""

from typing import Annotated

import typer

from seedui.analysis.changes import scorer_changes, version_changes
from seedui.cli.flags import with_location
from seedui.location import Location
from seedui.review import rulings
from seedui.store import versions
from seedui.wording import count
from seedui.workspace import Workspace

command = typer.Typer(help="Follow the questions as they are edited.", no_args_is_help=True)

Ids = Annotated[list[str], typer.Argument(metavar="ID...", help="Each item's question_id.")]
Undo = Annotated[bool, typer.Option("--undo", help="Take it back.")]


@command.command()
@with_location
def changes(location: Location) -> None:
    """List the items that were edited, given another image, removed or dropped."""
    with Workspace.open(location, fall_back=True) as workspace:
        snapshot = workspace.store.snapshot()
    lines = [line for each in version_changes(snapshot) for line in each.lines]
    lines += [
        f"Item {item.question_id} is dropped."
        for item in snapshot.dataset
        if item.fingerprint in snapshot.dropped
    ]
    print("\n".join([*lines, *scorer_changes(snapshot)]) or "No item has changed since it was asked.")


@command.command()
@with_location
def keep(location: Location, ids: Ids, undo: Undo = False) -> None:
    """Say that an edit left the question the same, so that its earlier answers count again."""
    with Workspace.open(location, fall_back=True) as workspace:
        versions.keep(workspace.store, ids, undo=undo)
    print(
        f"The earlier answers to {count(len(set(ids)), 'item')} {'are set apart' if undo else 'count'} again."
    )


@command.command()
@with_location
def drop(
    location: Location,
    ids: Ids,
    reason: Annotated[str, typer.Option(help="Why. It is kept with the ruling.")] = "",
    undo: Undo = False,
) -> None:
    """Stop asking these items, as Audit's "Drop the item" does. In a study, spares take their places."""
    with Workspace.open(location, fall_back=True) as workspace:
        rulings.drop(workspace.store, ids, reason=reason, back=undo)
    print(f"{'Brought back' if undo else 'Dropped'} {count(len(set(ids)), 'item')}.")
