"""`seedui copy`: move the record to another database, or bring a backup home."""

import tempfile
from pathlib import Path
from typing import Annotated

import typer

from seedui.cli.flags import Database, State
from seedui.errors import SeeduiError
from seedui.location import Location
from seedui.store import Store
from seedui.store.backup import Backup
from seedui.store.events import DatasetEvent
from seedui.store.store import NO_ITEMS, copy_record
from seedui.store.uploads import Uploads, is_upload


def command(
    to: Annotated[str | None, typer.Option(help="The database to copy into: postgresql://…")] = None,
    from_backup: Annotated[
        str | None, typer.Option(help="A backup to copy into the state folder. It is only read.")
    ] = None,
    skip_damaged: Annotated[
        bool, typer.Option("--skip-damaged", help="Copy what can be read of a backup with damaged files.")
    ] = False,
    state: State = Location.state,
    database: Database = None,
) -> None:
    """Copy answers, people and the study to another database, or from a backup. Safe to run again."""
    if not to and not from_backup:
        raise SeeduiError("Say where to copy: --to postgresql://USER@HOST/NAME, or --from-backup URL.")
    if not from_backup and not Location(None, state, database).has_record:
        raise SeeduiError(f"{state} holds no database to copy. Name the study's folder with --state.")
    with Store(state, NO_ITEMS, database) as source:
        if from_backup:
            backup = Backup(source, from_backup)
            added = backup.fetch(skip_damaged=skip_damaged)
            if backup.is_empty:
                raise SeeduiError(f"{backup.url} holds no backup. Name the folder with the .jsonl.gz files.")
            _tell(added, backup.url, source)
            with source.read() as ledger:
                choice = ledger.latest(DatasetEvent)
            if choice and is_upload(choice.source):
                print(
                    f"The uploaded questions are {Uploads.of_state(state, from_backup).path(choice.source)}."
                )
        if to:
            with tempfile.TemporaryDirectory() as scratch, Store(Path(scratch), NO_ITEMS, to) as target:
                if target.database_id == source.database_id:
                    raise SeeduiError("--to names the database that is being copied. Name another.")
                _tell(copy_record(source, target), _place(source), target)


def _place(store: Store) -> str:
    url = store.engine.url
    return str(
        url.database if url.get_backend_name() == "sqlite" else url.set(drivername="postgresql", query={})
    )


def _tell(added: int, origin: str, target: Store) -> None:
    with target.read() as ledger:
        print(f"Copied {added:,} new rows from {origin} to {_place(target)}.")
        print(f"It now holds {len(ledger.responses):,} responses by {len(ledger.responders):,} responders.")
