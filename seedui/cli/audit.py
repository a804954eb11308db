"""`seedui audit`: items ranked by doubt about their key."""

import json
import logging
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal

import typer
from rich import box
from rich.table import Table

from seedui.analysis.keys import Ruling, current_rulings, key_error_rate
from seedui.cli.flags import plain_console, with_location
from seedui.location import Location
from seedui.review.doubt import TRAP_OR_WRONG_KEY, Doubt, audit
from seedui.workspace import Workspace

log = logging.getLogger(__name__)

_TEXT_ROWS = 30


@with_location
def command(
    location: Location,
    format: Annotated[Literal["text", "json"], typer.Option(help="The form of the result.")] = "text",
    limit: Annotated[
        int | None,
        typer.Option(
            min=1, help=f"How many items to list. Text lists up to {_TEXT_ROWS} disputed ones, JSON all."
        ),
    ] = None,
) -> None:
    """Rank items by doubt about their key, each with a suggested key and the evidence."""
    with Workspace.open(location, fall_back=True) as workspace:
        figures = workspace.figures()
    snapshot = figures.snapshot
    found, rulings = audit(figures), current_rulings(snapshot, snapshot.dataset)
    notes = [*found.notes, *([rate.sentence] if (rate := key_error_rate(snapshot)) else [])]
    if any(each.may_be_trap for each in found.doubts):
        notes.append(TRAP_OR_WRONG_KEY)
    if found.typed:
        notes.append(
            f"Typed items ({len(found.typed):,}) are not ranked by doubt: "
            "grade their answers and check their keys in the app's Audit tab."
        )
    if format == "json":
        log.warning("%s", " ".join(notes))
        entries = [_entry(each, rulings.get(each.item.fingerprint)) for each in found.doubts[:limit]]
        print(json.dumps(entries, indent=2, ensure_ascii=False))
        return
    console = plain_console()
    console.print(" ".join(notes))
    if not found.doubts:
        return
    disputed = [each for each in found.doubts if each.is_disputed]
    if listed := found.doubts[:limit] if limit else disputed[:_TEXT_ROWS]:
        console.print(_table(listed, rulings))
    console.print(
        f"Disputed: {len(disputed):,} of {len(found.doubts):,} items.", end=" " if disputed else "\n"
    )
    if disputed:
        console.print("Rule on them in the app's Audit tab.")


def _entry(doubt: Doubt, ruling: Ruling | None) -> dict[str, Any]:
    return {
        "question_id": doubt.item.question_id,
        "doubt": round(doubt.doubt, 6),
        "trap": round(doubt.trap, 6),
        "suggested_key": doubt.suggested_key,
        "key": doubt.item.key,
        "people": doubt.tally("human"),
        "models": doubt.tally("model"),
        "flags": [{"problem": flag.problem, "comment": flag.comment} for flag in doubt.flags],
        "defects": [defect.text for defect in doubt.defects],
        "ruling": ruling and {"ruling": ruling.verdict, "accepted": ruling.letters},
    }


def _table(doubts: Sequence[Doubt], rulings: Mapping[str, Ruling]) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for name in ("item", "doubt", "key", "suggested", "evidence"):
        table.add_column(name, overflow="fold")
    for each in doubts:
        evidence = [
            f"{name} " + " ".join(f"{letter}×{count}" for letter, count in tally.items())
            for name, tally in (("people", each.tally("human")), ("models", each.tally("model")))
            if tally
        ]
        if each.may_be_trap:
            evidence.append(f"may be a trap ({each.trap:.2f})")
        evidence += [
            f"{n} flagged {label}" for label, n in Counter(flag.label for flag in each.flags).items()
        ]
        evidence += [defect.text for defect in each.defects]
        if ruling := rulings.get(each.item.fingerprint):
            evidence.append(f"ruled: {ruling.verdict} {ruling.letters}")
        cells = (each.item.question_id, f"{each.doubt:.2f}", each.item.key, each.suggested_key)
        table.add_row(*cells, "; ".join(evidence))
    return table
