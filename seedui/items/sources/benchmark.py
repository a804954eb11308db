"""Which of the benchmark's copies to use."""

import logging
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from seedui.errors import SeeduiError
from seedui.items.item import ReadOptions
from seedui.items.layouts import Checks, seed_bench
from seedui.items.sources import cache, hub, modelscope
from seedui.items.sources.local import LocalDataset, read_path
from seedui.items.sources.network import Probe, Unreachable

log = logging.getLogger(__name__)

COPIES = (seed_bench.AUTHORS, seed_bench.PARQUET, seed_bench.MODELSCOPE)


def read(name: str, checks: Checks, *, hurried: bool) -> LocalDataset:
    """The first whole copy, else the good rows of the fullest. `name` is the benchmark's, or one copy's."""
    failures: dict[str, Exception] = {}
    flawed = []
    for copy, found in _copies([name] if name in COPIES else COPIES, failures, hurried):
        if not found.built.errors:
            if copy == seed_bench.AUTHORS:
                return _authors(checks) if checks == "decode" else found
            is_open = checks != "decode" and cache.has(copy)
            return found if is_open else cache.keep_and_open(copy, found, checks)
        log.warning("%s is not whole. %s", copy, found.built.errors[0])
        failures[copy] = SeeduiError("none of its rows can be used")
        flawed += [found] if found.built.items else []
    if flawed:
        best = max(flawed, key=lambda found: len(found.built.items))
        # Without each error's last sentence, which is advice for a file of one's own.
        left_out = tuple(str(error).rsplit(". ", 1)[0] for error in best.built.errors)
        # Kept under the name asked for, so that no later start has other items.
        return cache.keep_and_open(name, replace(best, left_out=left_out), checks)
    causes: dict[str, list[str]] = {}
    for copy, error in failures.items():
        causes.setdefault(str(error).rstrip("."), []).append(copy)
    raise Unreachable(
        ". ".join(f"{', '.join(names)}: {cause}" for cause, names in causes.items()),
        lasting=all(not isinstance(error, Unreachable) or error.lasting for error in failures.values()),
    )


def _copies(
    copies: Sequence[str], failures: dict[str, Exception], hurried: bool
) -> Iterator[tuple[str, LocalDataset]]:
    """Those on disk, and then each that can be downloaded."""
    absent = []
    for copy in copies:
        if (found := cache.saved_copy(copy, "exists")) and not found.left_out:
            yield copy, found
        elif copy != seed_bench.AUTHORS or not hub.authors_copy():
            absent.append(copy)
        else:
            try:
                yield copy, _authors("header")
            except SeeduiError as error:
                folder = cache.snapshot(copy, seed_bench.AUTHORS_REVISION).parents[1]
                failures[copy] = SeeduiError(f"{error} Delete {folder} to fetch it again")
    # All are asked at once, so that three silent hosts take no longer than one.
    for copy, probe in [(copy, _probe(copy, hurried)) for copy in absent]:
        try:
            yield copy, _download(copy, probe.result())
        except (SeeduiError, OSError) as error:
            failures[copy] = error


def _probe(copy: str, hurried: bool) -> Probe[list[modelscope.RepoFile] | None]:
    if copy == seed_bench.MODELSCOPE:
        return Probe(partial(modelscope.reachable_files, copy), modelscope.endpoint(), hurried=hurried)
    revision, file = {
        seed_bench.AUTHORS: (seed_bench.AUTHORS_REVISION, seed_bench.AUTHORS_FILES[-1]),
        seed_bench.PARQUET: (seed_bench.PARQUET_REVISION, seed_bench.PARQUET_FILES[0]),
    }[copy]
    return Probe(partial(hub.touch, copy, revision, file), hub.endpoint(), hurried=hurried)


def _download(copy: str, files: list[modelscope.RepoFile] | None) -> LocalDataset:
    from filelock import FileLock

    if copy == seed_bench.AUTHORS:
        hub.download_authors_copy()
        return _authors("header")
    if files is None:
        return _named(hub.load(copy, [], seed_bench.PARQUET_REVISION, ReadOptions()))
    folder = cache.own_folder("downloads", copy)
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if found := cache.saved_copy(copy, "exists"):
            return found
        modelscope.download(files, folder)
        found = _named(read_path(folder, ReadOptions(), "header"))
        if not found.built.errors:
            found = cache.keep_and_open(copy, found, "exists")
            shutil.rmtree(folder, ignore_errors=True)
        return found


def _authors(checks: Checks) -> LocalDataset:
    """It is read where the Hub's client put it, so nothing says that an earlier start found it whole."""
    path = hub.authors_copy()
    assert path
    return _named(read_path(path, ReadOptions(), checks))


def _named(found: LocalDataset) -> LocalDataset:
    return replace(found, name=seed_bench.NAME, credit=seed_bench.CREDIT)
