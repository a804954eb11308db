"""Imports of files, uploads and the sample's recorded replies: read all, check all, then write once."""

import os
import shutil
import tempfile
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from seedui.errors import SeeduiError
from seedui.importers import FoundResults
from seedui.importers.batch import Batch, OtherDataset, write
from seedui.importers.harness.conversion import HarnessImporter, under_their_models, without_unjudged_copies
from seedui.importers.harness.matching import match
from seedui.importers.harness.run import Origin
from seedui.importers.scales import to_pixels
from seedui.importers.summary import ImportedResponder, Summary
from seedui.importers.table import TableImporter, merging, placing
from seedui.items import sample_folder
from seedui.items.readers.text import WrongEncoding
from seedui.items.sources import SAMPLE
from seedui.items.versions import ImagePrint
from seedui.scoring import prepare
from seedui.store import Change, Store
from seedui.store.change import storable
from seedui.store.events import RemovalEvent
from seedui.store.ledger import MARK_EVENTS
from seedui.store.staging import write_staged
from seedui.store.versions import note_images, with_versions
from seedui.wording import count

PathLike = str | os.PathLike[str]

# Where a model is named only by its folder, it goes by this.
_UPLOADED_MODEL = "Uploaded model"


def import_results(
    store: Store,
    paths: PathLike | Iterable[PathLike],
    *,
    name: str | None = None,
    encoding: str | None = None,
    into_study: bool = False,
    label: str | None = None,
    merge: bool = False,
    coordinates: str = "",
    renew_removed: bool = True,
) -> Summary:
    """Add the responses in these files, folders or zips to the store: all of them, or none.

    `name` is for a harness's model, in place of the one in its files. `encoding` is for a text file that
    is not Unicode. `into_study` counts people in the study that is run here. A `label` keeps a table's
    responders apart from others of their names, and `merge` takes them for the same though their answers
    differ. `coordinates` is the scale of models' clicks. With `renew_removed`, a table's model that was
    removed comes in anew. Raises SeeduiError, with nothing added, where any file is wrong.
    """
    store.dataset = with_versions(store, store.dataset)
    found = FoundResults(encoding)
    given = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
    runs_by_path = [found.read(Path(path)) for path in given]
    _check_has_responses(found)

    name = storable(name or "").strip() or None
    models = HarnessImporter(store, name, found.spool)
    for origins in runs_by_path:
        _add_runs(store, found, origins, models)
    if name and len(models.batches) != 1:
        raise SeeduiError(
            f"The name is for one harness's model, and these files hold {len(models.batches) or 'none'}. "
            "Leave it out, or import one run at a time. A responses CSV names its own responders, and "
            "--label keeps them apart from another file's."
        )

    label = " ".join(storable(label or "").split())
    if label and not found.tables:
        raise SeeduiError("A label is for a responses CSV. To keep a harness's model apart, give it a name.")

    with store.read() as ledger:
        tables = TableImporter(store.dataset, ledger, found.spool, label=label, renew_removed=renew_removed)
    for path, rows in found.tables.items():
        tables.add(rows, found.releases.get(path.parent))
    unused = tables.finish()
    found.notes += to_pixels(
        (*models.batches.values(), *models.variants.values(), *tables.batches.values()), coordinates
    )

    from_runs = [*models.batches.values(), *models.variants.values()]
    entries = [entry for batch in (*from_runs, *tables.batches.values()) for entry in batch.entries]
    prepare((entry.item, entry.response.answer) for entry in entries)

    def add_all(change: Change) -> tuple[list[Batch], list[ImportedResponder], list[str]]:
        from_tables = placing.with_known_ids(change.ledger, _copies(tables.batches.values()))
        merged = [] if merge else merging.check(change.ledger, from_tables, tables.files)
        files = merging.name_files(change.ledger, from_tables, tables.files)
        batches = [*_copies(from_runs), *from_tables]
        study = placing.live_study(change, required=into_study)
        if study and not into_study:
            for batch in batches:
                placing.hold_back(change.ledger, study, batch)
        imported = [write(change, batch) for batch in batches]
        merging.note_files(change, from_tables, files)
        placed = placing.place(change, study, batches, into_study=into_study)
        ids = {batch.id_in_file: batch.responder.responder_id for batch in from_tables}
        for release in found.releases.values():
            placed += release.contents.grades.add_to(change, ids, has_study=bool(study))
            for fingerprint, digests in release.contents.earlier_versions.items():
                if digests:
                    note_images(change, fingerprint, list(map(ImagePrint, digests)))
        return batches, imported, [*merged, *placed]

    batches, imported, notes = write_staged(store, add_all, len(entries))
    store.dataset = with_versions(store, store.dataset)
    with store.read() as ledger:
        marks = [event for kind in MARK_EVENTS for event in ledger.events_of(kind)]
    listed = under_their_models(store.dataset, batches, imported, marks)
    notes += (*_set_apart(store, batches), *unused, *models.notes, *found.notes)
    return Summary(listed, tuple(dict.fromkeys(notes)))


def _copies(batches: Iterable[Batch]) -> list[Batch]:
    """A write changes its batches, and may be made a second time."""
    return [replace(each, skipped=each.skipped.copy()) for each in batches]


def _set_apart(store: Store, batches: Iterable[Batch]) -> list[str]:
    items = store.dataset.by_fingerprint
    if not (
        number := sum(entry.item.fingerprint not in items for batch in batches for entry in batch.entries)
    ):
        return []
    return [
        f"Set apart: {count(number, 'answer')} to items that are not as {store.dataset.name} has them now. "
        "`seedui items changes` lists those."
    ]


def _check_has_responses(found: FoundResults) -> None:
    if found.runs or found.tables:
        return
    if not found.reports:
        raise SeeduiError("No responses were named. Name the responses.csv too, or its folder.")
    report = found.reports[0]
    task = f' for "{report.origin.task}"' if report.origin.task else ""
    raise SeeduiError(
        f"{report.file} is {report.origin.harness}'s summary of scores{task}, with no item's answer. "
        "Name the run's whole folder, or run it again with its samples logged."
    )


def _add_runs(store: Store, found: FoundResults, origins: set[Origin], models: HarnessImporter) -> None:
    """A folder may hold other benchmarks' results beside this one's. Those are passed over."""
    others = []
    for origin in (each for each in found.runs if each in origins):
        run = without_unjudged_copies(found.run(origin))
        try:
            matched = match(run, store.dataset)
        except OtherDataset:
            others.append(replace(run, samples=[]))
            if origin in found.named or len(others) == len(origins):
                raise
        else:
            models.add(run, matched, found.report_of(run), found.group_report_of(origin))
    for run in others:
        task = f' ("{run.origin.task}")' if run.origin.task else ""
        found.notes.append(f"Passed over {run.file}: it holds another dataset's results{task}.")


def import_uploads(
    store: Store,
    uploads: Iterable[str],
    name: str | None,
    *,
    into_study: bool = False,
    label: str = "",
    merge: bool = False,
    coordinates: str = "",
) -> Summary:
    """Import the files, and delete them whether or not that works."""
    paths = list(dict.fromkeys(map(Path, uploads)))
    try:
        with tempfile.TemporaryDirectory(prefix="seedui-") as scratch:
            # Each upload arrives in a folder of its own, and a report belongs beside its results.
            copies: Counter[str] = Counter()
            gathered = []
            for path in paths:
                copies[path.name] += 1
                folder = Path(scratch, str(copies[path.name]), _UPLOADED_MODEL)
                folder.mkdir(parents=True, exist_ok=True)
                gathered.append(shutil.move(path, folder / path.name))
            return import_results(
                store,
                gathered,
                name=name,
                into_study=into_study,
                label=label,
                merge=merge,
                coordinates=coordinates,
            )
    except WrongEncoding as error:
        raise SeeduiError(error.without_flag) from error
    finally:
        for path in paths:
            path.unlink(missing_ok=True)
            with suppress(OSError):  # Another upload may be in it.
                path.parent.rmdir()


def add_recorded_replies(store: Store) -> None:
    """Add them to the sample, and hide them beside other questions. One that the owner removed stays so."""
    if store.dataset.source == SAMPLE and (tables := sorted((sample_folder() / "recorded").glob("*.csv"))):
        import_results(store, tables, merge=True, renew_removed=False)
    with store.write() as change:
        ledger = change.ledger
        for who in [who for who, each in ledger.directory.stored.items() if each.details.recorded]:
            removals = ledger.events_of(RemovalEvent, who)
            if not ledger.directory.is_removed(who):
                if store.dataset.by_fingerprint.keys().isdisjoint(ledger.answers(who)):
                    change.add_event(RemovalEvent(who, removed=True, with_sample=True))
            elif store.dataset.source == SAMPLE and removals and removals[-1].with_sample:
                change.add_event(RemovalEvent(who, removed=False))
