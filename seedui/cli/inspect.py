"""`seedui inspect`: what is in a dataset, and what is wrong with it."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from statistics import fmean
from typing import Annotated

import typer
from rich import box
from rich.console import Console
from rich.table import Table

from seedui.cli.flags import plain_console, with_read_flags
from seedui.errors import SeeduiError
from seedui.items import Item
from seedui.items.layouts import CheckedItems, seed_bench
from seedui.items.layouts.drafts import Problem
from seedui.items.layouts.seed_bench import PromptLengths
from seedui.items.saving import item_fields
from seedui.items.sources import read_source, skip_bad_advice
from seedui.items.sources.local import LocalDataset
from seedui.location import ReadFlags
from seedui.models.prompts import prompt_text
from seedui.wording import count

_SIZES_SHOWN = 5


@with_read_flags
def command(
    flags: ReadFlags,
    source: Annotated[
        str | None, typer.Argument(help="seed-bench-2-plus, sample, a Hub id, a file or a folder.")
    ] = None,
    data: Annotated[str | None, typer.Option(envvar="SEEDUI_DATA", help="The same, as a flag.")] = None,
    items: Annotated[bool, typer.Option("--items", help="Print the items as JSON Lines.")] = False,
) -> None:
    """Say how a dataset is read, count its items and images, and list its problems."""
    if (named := data if source is None else source) is None:
        raise SeeduiError("Name the dataset to inspect, as in `seedui inspect sample`.")
    found, _ = read_source(named, flags.options(), "header" if items else "decode")
    console = plain_console(stderr=items, soft_wrap=True)
    errors = found.built.errors
    if not items:
        _summarise(console, found)
    if found.built.understood:
        console.print("\nWorked out from the content:")
        console.print("\n".join(f"  {sentence}" for sentence in found.built.understood))
    _list(console, "note", found.built.notes)
    _list(console, "warning", [problem for problem in found.built.problems if problem.level != "error"])
    _list(console, "problem", errors)
    if errors:
        first = f"The first: {errors[0]}{skip_bad_advice(found)}"
        raise SeeduiError(f"{found.name} has {count(len(errors), 'problem')}. {first}")
    if items:
        for item in found.built.items:
            print(_json_line(item))
    else:
        console.print("\nNo problems.")


def _json_line(item: Item) -> str:
    line = json.dumps(item_fields(item), ensure_ascii=False)
    # Python's splitlines and some editors end a line at these.
    return re.sub("[\x85\u2028\u2029]", lambda mark: f"\\u{ord(mark[0]):04x}", line)


def _summarise(console: Console, found: LocalDataset) -> None:
    items, credit = found.built.items, found.credit
    console.print(", ".join(filter(None, (credit.title, credit.authors, credit.licence))))
    if not items:
        return
    sizes_by_id = {
        image_id: found.built.sizes.get(image)
        for item in items
        for image_id, image in zip(item.image_ids, item.images, strict=True)
    }
    sizes = Counter(filter(None, sizes_by_id.values())).most_common()
    listed = [f"{n:,} at {width}×{height}" for (width, height), n in sizes[:_SIZES_SHOWN]]
    listed += [count(len(sizes) - _SIZES_SHOWN, "other size")] if len(sizes) > _SIZES_SHOWN else []
    images = count(len(sizes_by_id), "image")
    console.print(f"{count(len(items), 'item')} on {images}: {', '.join(listed)}".removesuffix(": "))
    _explain(console, found.built)
    if columns := sorted({name for item in items for name in item.metadata}):
        console.print(f"Metadata: {', '.join(columns)}")

    subsets: dict[str, list[Item]] = {}
    for item in items:
        subsets.setdefault(item.subset, []).append(item)
    table = Table("subset", box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for heading in ("items", "images", "subtypes", "mean prompt", "shortest", "longest"):
        table.add_column(heading, justify="right")
    compared = found.name == seed_bench.NAME
    differing = []
    groups = [(name, group, seed_bench.PUBLISHED.get(name)) for name, group in sorted(subsets.items())]
    for name, group, published in [*groups, ("overall", list(items), seed_bench.PUBLISHED_OVERALL)]:
        figures = _figures(group)
        subtypes = {item.subtype for item in group if item.subtype}
        table.add_row(
            name,
            *_cells(
                figures, f"{len({each for item in group for each in item.image_ids}):,}", str(len(subtypes))
            ),
        )
        if compared and published:
            table.add_row("  published", *_cells(published, "", ""), style="dim")
            differing += [name] if figures != published else []
    console.print()
    console.print(table)
    console.print("Prompt lengths are in characters, for evalscope's prompt.")
    if differing:
        console.print(f"This copy differs from the published figures in: {', '.join(differing)}.")
    elif compared:
        console.print("This copy matches the published figures.")


def _explain(console: Console, built: CheckedItems) -> None:
    if built.layout:
        console.print(f"Layout: {built.layout}")
    if built.columns:
        pairs = (
            field if field == names else f"{field} from {names}" for field, names in built.columns.items()
        )
        console.print(f"Fields: {'; '.join(pairs)}")
    scorers = Counter(item.scorer for item in built.items).most_common()
    console.print(f"Scorers: {', '.join(f'{name} for {number:,}' for name, number in scorers)}")
    for what, number in (
        ("With several images", sum(len(item.images) > 1 for item in built.items)),
        ("With context", sum(bool(item.context) for item in built.items)),
        ("Never shuffled", sum(item.fixed_order for item in built.items)),
    ):
        if number:
            console.print(f"{what}: {number:,}")


def _figures(items: Sequence[Item]) -> PromptLengths:
    lengths = [len(prompt_text(item)) for item in items]
    return PromptLengths(len(items), round(fmean(lengths), 2), min(lengths), max(lengths))


def _cells(figures: PromptLengths, images: str, subtypes: str) -> tuple[str, ...]:
    lengths = f"{figures.mean:.2f}", str(figures.shortest), str(figures.longest)
    return f"{figures.items:,}", images, subtypes, *lengths


def _list(console: Console, kind: str, problems: Sequence[Problem | str]) -> None:
    if problems:
        console.print(f"\n{count(len(problems), kind)}:")
        console.print("\n".join(f"  {problem}" for problem in problems))
