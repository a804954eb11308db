"""Datasets that are downloaded once: from this disk, else from private storage, else from their hosts."""

import io
import json
import logging
import re
import zipfile
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from time import sleep
from typing import Protocol

from seedui.errors import SeeduiError, StorageError
from seedui.items.images import digest_of
from seedui.items.item import ReadOptions
from seedui.items.layouts import Checks, seed_bench
from seedui.items.saving import read_zip, write_zip
from seedui.items.sources import benchmark, cache, hub
from seedui.items.sources.local import LocalDataset
from seedui.items.sources.network import Unreachable

log = logging.getLogger(__name__)

HUB_ID = re.compile(
    r"(?P<repo>\w[\w.-]*/\w[\w.-]*)(?P<parts>(:\w[\w ().-]*){0,2})(@(?P<revision>\w[\w./-]*))?"
)
HUB_ADDRESS = re.compile(r"^(https://huggingface\.co/|hf://)datasets/")


class ItemsStorage(Protocol):
    """A place that outlives this disk, with one zip for each dataset. Raises StorageError."""

    def has(self, name: str) -> bool: ...
    def read(self, name: str) -> bytes: ...
    def write(self, name: str, data: bytes) -> None: ...


@dataclass(frozen=True)
class DownloadPolicy:
    keep_trying: bool = False
    """For as long as the cause may pass."""
    storage: ItemsStorage | None = None


class Unavailable(SeeduiError):
    def __init__(self, reason: str) -> None:
        super().__init__(
            f"{reason} Try again, name a copy on disk with --data PATH, or look around with --data sample."
        )
        self.reason = reason


def read_remote(source: str, options: ReadOptions, checks: Checks, policy: DownloadPolicy) -> LocalDataset:
    """The benchmark, one of its copies, or any Hub id."""
    name = next((each for each in (seed_bench.NAME, *benchmark.COPIES) if each.lower() == source.lower()), "")
    if name:
        hurried = name == seed_bench.NAME and not policy.keep_trying
        fetch = partial(benchmark.read, name, checks, hurried=hurried)
        found = _kept_or_fetched(name, fetch, "SEED-Bench-2-Plus could not be downloaded.", checks, policy)
    else:
        name = _download_name(source, options)
        found = _read_hub(source, name, options, checks, policy)
    if found.left_out:
        log.warning(
            "No whole copy could be had, so these rows are left out. To try again, delete %s.\n  %s",
            cache.own_folder("items", name),
            "\n  ".join(found.left_out),
        )
    return found


def _read_hub(
    source: str, name: str, options: ReadOptions, checks: Checks, policy: DownloadPolicy
) -> LocalDataset:
    """An outdated download is fetched once more, and serves for as long as that fails."""

    def read(kept_as: str, policy: DownloadPolicy) -> LocalDataset:
        fetch = partial(_from_hub, source, kept_as, options, checks)
        failed = f'"{source}" is not on this machine, and could not be downloaded:'
        return _kept_or_fetched(kept_as, fetch, failed, checks, policy)

    # Under a name of its own, since a running app may be showing the first download's images.
    if cache.has(second := f"{name} again"):
        return read(second, policy)
    if not (found := read(name, policy)).is_outdated:
        return found
    try:
        fresh = read(second, replace(policy, keep_trying=False))
        if not fresh.built.errors:
            return fresh
        cause: object = fresh.built.errors[0]
    except SeeduiError as error:
        cause = error.__cause__ or error
    log.warning("%s could not be downloaded again: %s", source, cause)
    note = "An earlier seedui read these items, perhaps wrongly. Each start tries to download them again."
    return replace(found, built=replace(found.built, notes=(note, *found.built.notes)))


def _kept_or_fetched(
    name: str, fetch: Callable[[], LocalDataset], failed: str, checks: Checks, policy: DownloadPolicy
) -> LocalDataset:
    stored = policy.storage and _restore(policy.storage, name)
    found = cache.saved_copy(name, checks) or _fetch(fetch, failed, policy)
    if policy.storage and not stored and not found.built.errors:
        _store(policy.storage, name, found)
    return found


def is_benchmark_name(source: str) -> bool:
    return source.lower() in (each.lower() for each in (seed_bench.NAME, *benchmark.COPIES))


def bytes_downloaded(source: str) -> int:
    """How much of it is on this disk so far. The libraries that fetch it tell of their progress to nobody."""
    match = HUB_ID.fullmatch(source)
    repos = benchmark.COPIES if source == seed_bench.NAME else [match["repo"]] if match else []
    total = 0
    for repo in repos:
        for folder in (cache.snapshot(repo, "main").parents[1], cache.own_folder("downloads", repo)):
            # A file is renamed once it is whole.
            with suppress(FileNotFoundError):
                total += sum(path.lstat().st_size for path in folder.rglob("*") if path.is_file())
    return total


def _download_name(source: str, options: ReadOptions) -> str:
    """The options decide what the items are, so each reading is kept apart."""
    # An encoding may be named for a file to import, and does not affect a dataset that opened without one.
    if options.encoding and cache.has(plain := _download_name(source, replace(options, encoding=None))):
        return plain
    # Downloads and their copies in backups go by this hash, so the list keeps its form.
    decoding = [options.key_base, options.encoding, False]
    reading = [
        *decoding,
        options.scorer,
        options.columns,
        options.where,
        options.skip_bad,
        options.is_selection,
    ]
    return f"{source} {digest_of(json.dumps(reading).encode())[:8]}"


def _from_hub(source: str, name: str, options: ReadOptions, checks: Checks) -> LocalDataset:
    match = HUB_ID.fullmatch(source)
    assert match
    found = hub.download(match["repo"], match["parts"].split(":")[1:], match["revision"], options)
    return found if found.built.errors else cache.keep_and_open(name, found, checks)


def _fetch(fetch: Callable[[], LocalDataset], failed: str, policy: DownloadPolicy) -> LocalDataset:
    pause = 5
    while True:
        try:
            return fetch()
        except (Unreachable, OSError) as error:
            if not (policy.keep_trying and isinstance(error, Unreachable) and not error.lasting):
                raise Unavailable(f"{failed} {error}.") from error
            log.warning("%s %s.\nTrying again in %d seconds. Ctrl-C stops.", failed, error, pause)
        sleep(pause)
        pause = min(2 * pause, 60)


def _restore(storage: ItemsStorage, name: str) -> bool:
    """Whether the storage has the items, which are then on this disk too."""
    try:
        if (stored := storage.has(name)) and not cache.has(name):
            cache.keep(name, read_zip(io.BytesIO(storage.read(name))))
    except (StorageError, OSError, zipfile.BadZipFile) as error:
        log.warning("The private copy of the items can't be used, so they are downloaded. %s", error)
        return False
    return stored


def _store(storage: ItemsStorage, name: str, found: LocalDataset) -> None:
    packed = io.BytesIO()
    try:
        write_zip(packed, cache.files_of(found))
        storage.write(name, packed.getvalue())
    except SeeduiError as error:
        log.warning("The items have no private copy, so the next start needs their hosts. %s", error)
