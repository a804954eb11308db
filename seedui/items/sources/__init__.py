"""From what the owner names to a dataset: on this machine, the Hugging Face Hub or ModelScope."""

import logging
import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from seedui.errors import SeeduiError
from seedui.items.item import TYPED_SCORERS, Credit, Dataset, Item, ReadOptions
from seedui.items.layouts import Checks, seed_bench, selected, selection_note
from seedui.items.layouts.columns import named_columns
from seedui.items.readers import SUFFIXES
from seedui.items.sources.download import (
    HUB_ADDRESS,
    HUB_ID,
    DownloadPolicy,
    Unavailable,
    is_benchmark_name,
    read_remote,
)
from seedui.items.sources.local import LocalDataset, read_path

log = logging.getLogger(__name__)

SAMPLE = "sample"
_SAMPLE_CREDIT = Credit("The seedui sample", "", "MIT")
_NO_OPTIONS = ReadOptions()
_WARNINGS_SHOWN = 20
_ONCE = DownloadPolicy()


def sample_folder() -> Path:
    package = Path(__file__).resolve().parents[2]
    installed = package / "assets" / "sample"
    return installed if installed.is_dir() else package.parent / "assets" / "sample"


def load_items(
    source: str | os.PathLike[str],
    *,
    key_base: int | None = None,
    encoding: str | None = None,
    allow_outside_paths: bool = False,
    scorer: str | None = None,
    columns: Mapping[str, str] | None = None,
    where: Mapping[str, str] | None = None,
    skip_bad: bool = False,
) -> Dataset:
    """The items of `seed-bench-2-plus`, `sample`, a Hub id, a file, a folder or a zip, as a sequence.

    `key_base` says whether a numeric key counts the first choice as 0 or 1, where the file leaves
    that open. `encoding` is for a text file that is not Unicode. Images outside the
    dataset's folder are refused unless `allow_outside_paths`. `scorer` scores the typed items,
    `columns` gives a field's column, `where` a value that each row must have in a column, and
    `skip_bad` leaves out the rows with a problem. Raises SeeduiError for bad input.
    """
    named = source if isinstance(source, str) else str(Path(source).expanduser().absolute())
    pairs = tuple((columns or {}).items()), tuple((where or {}).items())
    options = ReadOptions(key_base, encoding, allow_outside_paths, scorer or "", *pairs, skip_bad)
    return open_dataset(named, options)


def open_dataset(
    source: str | None,
    options: ReadOptions = _NO_OPTIONS,
    *,
    fall_back: bool = False,
    policy: DownloadPolicy = _ONCE,
) -> Dataset:
    """`source`, or with None the benchmark. Only with None and `fall_back` may the sample stand in."""
    try:
        found, source = read_source(seed_bench.NAME if source is None else source, options, "header", policy)
    except Unavailable as error:
        if source is not None or not fall_back:
            raise
        log.warning("%s\nOpening the bundled sample instead.", error.reason)
        return replace(open_dataset(SAMPLE), fallback_reason=error.reason)
    if errors := found.built.errors:
        more = f" `seedui inspect` lists all {len(errors):,} problems." if len(errors) > 1 else ""
        raise SeeduiError(f"{errors[0]}{more}{skip_bad_advice(found)}")
    warnings = [problem for problem in found.built.problems if problem.level == "warning"]
    for warning in [*warnings[:_WARNINGS_SHOWN], *found.built.understood, *found.built.notes]:
        log.warning("%s", warning)
    if len(warnings) > _WARNINGS_SHOWN:
        log.warning("`seedui inspect` lists all %d warnings.", len(warnings))
    return Dataset(
        found.name,
        source,
        found.built.items,
        found.credit,
        notes=found.built.notes,
        is_selection=options.is_selection,
        average_over=found.built.average_over,
    )


def skip_bad_advice(found: LocalDataset) -> str:
    return " --skip-bad opens the other rows." if found.built.items else ""


def read_source(
    source: str, options: ReadOptions, checks: Checks, policy: DownloadPolicy = _ONCE
) -> tuple[LocalDataset, str]:
    """What is there, problems and all, and the name that opens it again from any working folder."""
    _check_options(options)
    path = Path(os.path.abspath(os.path.expanduser(source)))
    if source == SAMPLE or path in (sample_folder(), sample_folder() / "questions.json"):
        found = read_path(sample_folder() / "questions.json", _NO_OPTIONS, checks)
        return _narrowed(LocalDataset(found.built, SAMPLE, _SAMPLE_CREDIT), options), SAMPLE
    on_disk = bool(source) and os.path.exists(path)
    if source == seed_bench.NAME or (source.lower() == seed_bench.NAME and not on_disk):
        return _narrowed(read_remote(seed_bench.NAME, options, checks, policy), options), seed_bench.NAME
    if on_disk:
        return read_path(path, options, checks), str(path)
    source = HUB_ADDRESS.sub("", source)
    if (match := HUB_ID.fullmatch(source)) and not match["repo"].lower().endswith((*SUFFIXES, ".zip")):
        found = read_remote(source, options, checks, policy)
        return _narrowed(found, options) if is_benchmark_name(source) else found, source
    raise SeeduiError(
        f'There is no file or folder "{source}". '
        f"Name one, a Hub dataset as owner/name, {seed_bench.NAME} or {SAMPLE}."
    )


def _check_options(options: ReadOptions) -> None:
    if options.key_base not in (None, 0, 1):
        raise SeeduiError(f"The key base is {options.key_base!r}. It must be 0 or 1.")
    if options.scorer not in ("", "choice", *TYPED_SCORERS):
        raise SeeduiError(f'--scorer: "{options.scorer}" is not one of choice, {", ".join(TYPED_SCORERS)}.')
    named_columns(options)


def _narrowed(found: LocalDataset, options: ReadOptions) -> LocalDataset:
    """For the sample and the benchmark, which are always read whole and in one way."""
    if options.columns:
        raise SeeduiError(f"The columns of {found.name} are known. Leave out --column.")
    if not options.where:
        return found
    rows = [(item, _where_cells(item)) for item in found.built.items]
    items = selected(found.name, rows, options.where)
    notes = (*found.built.notes, selection_note(options.where, len(items), len(rows)))
    return replace(found, built=replace(found.built, items=tuple(items), notes=notes))


def _where_cells(item: Item) -> dict[str, str]:
    own = {"question_id": item.question_id, "subset": item.subset, "subtype": item.subtype}
    return {
        **own,
        "question_image_type": item.subset,
        "question_image_subtype": item.subtype,
        **item.metadata,
    }
