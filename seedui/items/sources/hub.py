"""Datasets on the Hugging Face Hub, and which configurations and split of one to open."""

import json
import logging
import os
import re
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from urllib.parse import quote

from seedui.errors import SeeduiError
from seedui.items.images import IMAGE_SUFFIXES
from seedui.items.item import Credit, ReadOptions
from seedui.items.layouts import seed_bench
from seedui.items.layouts.columns import Columns
from seedui.items.layouts.keys import is_withheld
from seedui.items.layouts.known import Layout, layouts_with
from seedui.items.readers import SUFFIXES
from seedui.items.readers.rows import as_text, column_name
from seedui.items.sources import cache, network
from seedui.items.sources.local import LocalDataset, read_files, read_path

log = logging.getLogger(__name__)

# Where a repository's configurations are versions of one benchmark, or several benchmarks.
_USUAL_CONFIGURATION = {
    "mmmu_pro": "standard (10 options)",
    "docvqa": "DocVQA",
    "mmbench": "en",
    "scienceqa": "ScienceQA-FULL",
}
_PREFERRED_SPLITS = ("test", "testmini", "validation", "val", "dev")
_LANGUAGE = re.compile(r"(?:^|[\W_])(?:en|eng|english)(?:$|[\W_])", re.IGNORECASE)

_CARD_IMAGES = 10
"""Up to this many images in a repository are taken to illustrate its card."""


@dataclass(frozen=True)
class _Preview:
    """What can be seen of a split without downloading it."""

    columns: frozenset[str]
    has_keys: bool
    has_images: bool


_Splits = Mapping[str, Sequence[str]]
"""The addresses of each split's files."""


def endpoint() -> str:
    return (os.environ.get("HF_ENDPOINT") or "https://huggingface.co").rstrip("/")


def touch(repo: str, revision: str, file: str) -> None:
    from huggingface_hub.utils import build_hf_headers

    network.touch(f"{endpoint()}/datasets/{repo}/resolve/{revision}/{file}", build_hf_headers())


def _look_up(repo: str, revision: str | None) -> Any:
    """`HfApi.dataset_info` would give up at the first 429 or 503."""
    from huggingface_hub import DatasetInfo
    from huggingface_hub.utils import build_hf_headers

    url = f"{endpoint()}/api/datasets/{repo}" + (f"/revision/{quote(revision, safe='')}" if revision else "")
    with _explained(), network.get(url, build_hf_headers()) as reply:
        return DatasetInfo(**json.loads(reply.read()))


def authors_copy() -> Path | None:
    """The authors' questions file, where it and its images are downloaded."""
    files = [
        cache.snapshot(seed_bench.AUTHORS, seed_bench.AUTHORS_REVISION) / n for n in seed_bench.AUTHORS_FILES
    ]
    return files[0] if all(file.is_file() for file in files) else None


def download_authors_copy() -> None:
    from huggingface_hub import hf_hub_download

    log.info("Downloading SEED-Bench-2-Plus (about 220 MB, once) from %s.", seed_bench.AUTHORS)
    with _explained():
        for name in seed_bench.AUTHORS_FILES:
            hf_hub_download(
                seed_bench.AUTHORS,
                name,
                repo_type="dataset",
                revision=seed_bench.AUTHORS_REVISION,
                cache_dir=cache.hub_cache(),
                endpoint=endpoint(),
            )


def download(repo: str, parts: list[str], revision: str | None, options: ReadOptions) -> LocalDataset:
    """Any dataset. `parts` are its configuration, its split or both, or else the path of its table."""
    from huggingface_hub import HfApi

    info = network.Probe(lambda: _look_up(repo, revision), endpoint(), hurried=False).result()
    kinds = Counter(Path(file.rfilename).suffix.lower() for file in info.siblings or ())
    # `datasets` would leave behind the images that a table names, and retype a CSV's choices.
    loose_images = kinds[".zip"] or sum(kinds[kind] for kind in IMAGE_SUFFIXES) > _CARD_IMAGES
    names_table = any(part.lower().endswith(SUFFIXES) for part in parts)
    if (kinds[".parquet"] or kinds[".arrow"]) and (
        not loose_images or (not names_table and _holds_images(repo, info, options))
    ):
        found = load(repo, parts, info.sha, options)
    else:
        log.info("Downloading %s.", repo)
        with _explained():
            folder = HfApi(endpoint()).snapshot_download(
                repo, repo_type="dataset", revision=info.sha, cache_dir=cache.hub_cache()
            )
        found = read_path(Path(str(folder), *parts), options, "header", published=True)
    if found.name == seed_bench.NAME:
        return found
    card = info.card_data or {}
    licence = card.get("license_name") or card.get("license") or ""
    credit = Credit(
        str(card.get("pretty_name") or repo),
        repo.partition("/")[0],
        ", ".join(licence) if isinstance(licence, list) else str(licence),
        f"https://huggingface.co/datasets/{repo}",
    )
    return replace(found, name=":".join([repo, *parts]), credit=credit)


def load(repo: str, parts: list[str], revision: str, options: ReadOptions) -> LocalDataset:
    """Through `datasets`, which knows a repository's configurations and splits."""
    log.info("Downloading %s.", repo)
    import datasets

    # Otherwise it reports each load to a counter, and asks a second host for a summary.
    datasets.config.HF_UPDATE_DOWNLOAD_COUNTS = datasets.config.USE_PARQUET_EXPORT = False

    work = cache.own_folder("downloads", repo)
    work.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=work.parent, ignore_cleanup_errors=True) as scratch:
        settings = {"revision": revision, "cache_dir": scratch}
        tables = {}
        with _explained():
            there = datasets.get_dataset_config_names(repo, revision=revision)
            named = parts[0] if parts and parts[0] in there else None
            splits = {
                config: datasets.load_dataset_builder(repo, config, **settings).config.data_files
                for config in _configurations(repo, there, named)
            }
            source = ":".join(filter(None, (repo, named)))
            split = _split(source, splits, ":".join(parts[bool(named) :]), options)
            for config, files in splits.items():
                # Naming the files keeps it from downloading the other splits too.
                table = datasets.load_dataset(
                    repo,
                    config,
                    data_files={split: list(files[split])},
                    split=split,
                    verification_mode="no_checks",
                    **settings,
                )
                tables[config] = [Path(each["filename"]) for each in table.cache_files]
        found = read_files(tables, options, "header", published=True)
    if len(tables) > 1 and any("is repeated from" in error.text for error in found.built.errors):
        raise _several_parts(repo, there)
    said = f"These items are the split {split} of {repo}"
    if len(tables) > 1:
        said += f", in all its {len(tables)} configurations"
    elif len(there) > 1:
        said += f", in the configuration {next(iter(tables))}"
    elif split == "test" or len(splits[there[0]]) == 1:
        return found
    return replace(found, built=replace(found.built, notes=(f"{said}.", *found.built.notes)))


def _preview(address: str, options: ReadOptions) -> _Preview | None:
    """From a parquet file's footer and the keys of its first rows. None for any other form."""
    from huggingface_hub import HfFileSystem
    from pyarrow import parquet

    if not address.endswith(".parquet"):
        return None
    hub = HfFileSystem(endpoint=endpoint(), skip_instance_cache=True)
    with hub.open(address, cache_type="none") as source:
        file = parquet.ParquetFile(source)
        names = {column_name(name): name for name in file.schema_arrow.names}
        layouts = [layout for layout in layouts_with(names.keys()) if layout.supplies_question]
        key = Columns.of(names, next(iter(layouts), Layout()), options).key
        cells = (
            file.read_row_group(0, [names[key]]).column(0).to_pylist() if key and file.num_row_groups else []
        )
        return _Preview(
            frozenset(names),
            not all(is_withheld(as_text(cell)) for cell in cells),
            any("binary" in str(kind) for kind in file.schema_arrow.types),
        )


def _configurations(repo: str, there: Sequence[str], named: str | None) -> list[str]:
    """The one that is named or usual, else all."""
    usual = _USUAL_CONFIGURATION.get(repo.partition("/")[2].lower())
    if one := next((each for each in (named, "default", usual) if each in there), None):
        return [one]
    if len(there) > 1 and any(map(_LANGUAGE.search, there)):
        raise _several_parts(repo, there)
    return list(there)


def _several_parts(repo: str, there: Sequence[str]) -> SeeduiError:
    return SeeduiError(f"{repo} has several parts: {', '.join(there)}. Name one, as {repo}:{there[0]}.")


def _split_with_keys(source: str, splits: Sequence[str], named: str, has_keys: Callable[[str], bool]) -> str:
    if named in splits or (not named and len(splits) == 1):
        return named or splits[0]
    if not named:
        if usual := next((each for each in _PREFERRED_SPLITS if each in splits and has_keys(each)), ""):
            return usual
        if len(rest := [each for each in splits if each not in _PREFERRED_SPLITS and has_keys(each)]) == 1:
            return rest[0]
    raise SeeduiError(f"{source} has the splits {', '.join(splits)}. Name one, as {source}:{splits[-1]}.")


def _split(source: str, splits: Mapping[str, _Splits], named: str, options: ReadOptions) -> str:
    """A split that every configuration has, with the same columns."""

    def look(files: _Splits, split: str) -> _Preview | None:
        return _preview(files[split][0], options)

    first, *others = splits.values()
    if not (shared := [str(split) for split in first if all(split in files for files in others)]):
        raise _several_parts(source, list(splits))
    if not named and len(shared) > 1 and (start := look(first, shared[0])):
        named = next((each.split for each in layouts_with(start.columns) if each.split in shared), "")
    split = _split_with_keys(
        source, shared, named, lambda split: not (seen := look(first, split)) or seen.has_keys
    )
    if others and len({(seen := look(files, split)) and seen.columns for files in splits.values()}) > 1:
        raise _several_parts(source, list(splits))
    return split


def _holds_images(repo: str, info: Any, options: ReadOptions) -> bool:
    """Whether its parquet files have the images inside, so that any others are copies."""
    name = next((file.rfilename for file in info.siblings if file.rfilename.endswith(".parquet")), "")
    with _explained():
        seen = _preview(f"hf://datasets/{repo}@{info.sha}/{name}", options)
    return bool(seen and seen.has_images)


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except SeeduiError:
        raise
    except Exception as error:  # The two libraries and their transports share no error type.
        failure = network.failure(endpoint(), error)
        # `datasets` has these for a gated, absent or empty repository, and drops the Hub's own error.
        if isinstance(error, FileNotFoundError) and type(error).__module__.startswith("datasets."):
            cause = network.GATED if "gated" in str(error).split() else str(failure)
            failure = network.Unreachable(cause, lasting=True)
        raise failure from error
