"""An import: read everything, check everything, then write once."""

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
from seedui.importers.batch import OtherDataset, write
from seedui.importers.harness.conversion import HarnessImporter, under_their_models, without_unjudged_copies
from seedui.importers.harness.matching import match
from seedui.importers.harness.run import Origin
from seedui.importers.summary import Summary
from seedui.importers.table import TableImporter, placing
from seedui.items import sample_folder
from seedui.items.readers.text import WrongEncoding
from seedui.items.sources import SAMPLE
from seedui.store import Store
from seedui.store.change import storable

PathLike = str | os.PathLike[str]

# Where a model is named only by its folder, it goes by this.
_FOLDER = "Uploaded model"


def import_results(
    store: Store,
    paths: PathLike | Iterable[PathLike],
    *,
    name: str | None = None,
    encoding: str | None = None,
    into_study: bool = False,
    renew_removed: bool = True,
) -> Summary:
    """Add the responses in these files, folders or zips to the store: all of them, or none.

    `name` is for a harness's model, in place of the one in its files. `encoding` is for a text file that
    leaves its own open. `into_study` counts people in the study that is run here. With `renew_removed`, a
    log's responder who was removed comes in anew. Raises SeeduiError, with nothing added, where any file is
    wrong.
    """
    contents = FoundResults(encoding)
    given = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
    runs_by_path = [contents.read(Path(path)) for path in given]
    _check_has_responses(contents)

    name = storable(name or "").strip() or None
    models = HarnessImporter(store, name, contents.spool)
    for origins in runs_by_path:
        _add_runs(store, contents, origins, models)
    if name and len(models.batches) != 1:
        raise SeeduiError(
            f"The name is for one harness's model, and these files hold {len(models.batches) or 'none'}. "
            "Leave it out, or import one run at a time. A responses CSV names its own responders."
        )

    with store.read() as ledger:
        logs = LogImporter(store.dataset, ledger.directory, contents.spool, renew_removed=renew_removed)
    for path, rows in contents.logs.items():
        logs.add(rows, contents.releases.get(path.parent))
    unused = logs.finish()

    with store.write() as change:
        logged = unmasked(change.ledger, list(logs.batches.values()))
        batches = [*models.batches.values(), *models.variants.values(), *logged]
        study = placing.live_study(change, required=into_study)
        if study and not into_study:
            for batch in batches:
                placing.hold_back(change.ledger, study, batch)
        imported = [write(change, batch) for batch in batches]
        placed = placing.place(change, study, batches, into_study=into_study)
    listed = under_their_models(store.dataset, batches, imported)
    return Summary(listed, tuple(dict.fromkeys((*placed, *unused, *models.notes, *contents.notes))))


def _check_has_responses(contents: FoundResults) -> None:
    if contents.runs or contents.logs:
        return
    if not contents.reports:
        raise SeeduiError("No responses were named. Name the responses.csv too, or its folder.")
    report = contents.reports[0]
    task = f' for "{report.origin.task}"' if report.origin.task else ""
    raise SeeduiError(
        f"{report.file} is {report.origin.harness}'s summary of scores{task}, with no item's answer. "
        "Name the run's whole folder."
    )


def _add_runs(store: Store, contents: FoundResults, origins: set[Origin], models: HarnessImporter) -> None:
    """A folder may hold other benchmarks' results beside this one's. Those are passed over."""
    others = []
    for origin in (each for each in contents.runs if each in origins):
        run = without_unjudged_copies(contents.run(origin))
        try:
            matched = match(run, store.dataset)
        except OtherDataset:
            others.append(replace(run, samples=[]))
            if origin in contents.named or len(others) == len(origins):
                raise
        else:
            models.add(run, matched, contents.report_of(origin))
    for run in others:
        task = f' ("{run.origin.task}")' if run.origin.task else ""
        contents.notes.append(f"Passed over {run.file}: it holds another dataset's results{task}.")


def import_uploads(
    store: Store, uploads: Iterable[str], name: str | None, *, into_study: bool = False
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
                folder = Path(scratch, str(copies[path.name]), _FOLDER)
                folder.mkdir(parents=True, exist_ok=True)
                gathered.append(shutil.move(path, folder / path.name))
            return import_results(store, gathered, name=name, into_study=into_study)
    except WrongEncoding as error:
        raise SeeduiError(error.without_flag) from error
    finally:
        for path in paths:
            path.unlink(missing_ok=True)
            with suppress(OSError):  # Another upload may be in it.
                path.parent.rmdir()


def add_recorded_replies(store: Store) -> None:
    """Add them where the open dataset is the sample. A second call adds nothing, even once removed."""
    if store.dataset.source == SAMPLE and (logs := sorted((sample_folder() / "recorded").glob("*.csv"))):
        import_results(store, logs, renew_removed=False)
