"""Each item's id: from a column in which it does not repeat, or made from its content."""

import re
from collections.abc import Sequence
from dataclasses import replace

from seedui.items.images import digest_of
from seedui.items.item import plain_text
from seedui.items.layouts.columns import likely_names
from seedui.items.layouts.drafts import Draft
from seedui.wording import count

_SLIPS = 0.02
"""In the owner's own file, up to this share of repeated ids, or a single one, is a slip to correct."""


def without_float_marks(ids: Sequence[str]) -> list[str]:
    """pandas writes a column of whole numbers as 12.0 once it has held a gap."""
    are_floats = all(re.fullmatch(r"(\d+\.0)?", each) for each in ids)
    return [each.removesuffix(".0") if are_floats else each for each in ids]


def replace_repeating_ids(drafts: Sequence[Draft], said: list[str], *, is_own: bool) -> None:
    ids = [draft.question_id for draft in drafts if draft.question_id]
    repeats = len(ids) - len(set(ids))
    # Configurations that share ids are versions of one benchmark, and must not be pooled.
    in_each = {(draft.configuration, draft.question_id) for draft in drafts if draft.question_id}
    if not repeats or len(in_each) > len(set(ids)):
        return
    columns = drafts[0].columns
    candidates = {
        name: without_float_marks([draft.metadata.get(name, "") for draft in drafts])
        for name in sorted(likely_names("question_id", columns.others))
    }
    other = next((name for name, cells in candidates.items() if len(set(cells) - {""}) == len(drafts)), "")
    if not other and is_own and repeats <= max(1, _SLIPS * len(drafts)):
        return
    instead = f"taken from {other}" if other else "made from each item's content"
    said.append(f"The column {columns.question_id} repeats, so ids are {instead}.")
    changed = {id(draft.columns): draft.columns for draft in drafts}
    changed = {at: replace(each, question_id=other) for at, each in changed.items()}
    for at, draft in enumerate(drafts):
        draft.metadata.pop(other, None)
        draft.metadata[columns.question_id] = draft.question_id
        draft.question_id = candidates[other][at] if other else ""
        draft.columns = changed[id(draft.columns)]


def with_ids(drafts: list[Draft], notes: list[str], *, lenient: bool) -> list[Draft]:
    given = any(draft.columns.question_id for draft in drafts)
    first: dict[str, Draft] = {}
    kept = []
    for draft in drafts:
        if not given and draft.is_sound:
            # From the content, so that sorting the file or adding to it renames nothing.
            digests = (image.digest for image in draft.images)
            parts = map(
                plain_text, (draft.question, *draft.choices, *digests, *filter(None, [draft.context]))
            )
            draft.question_id = digest_of("\x1f".join(parts).encode(errors="replace"))[:12]
        if not draft.question_id:
            if given:
                draft.note("it has no question_id. Give it one that no other row has.")
        elif (other := first.setdefault(draft.question_id, draft)) is not draft:
            if lenient and not given:
                continue
            where = f"row {other.row}" + ("" if other.file == draft.file else f" of {other.file}")
            what = f'the question_id "{draft.question_id}"' if given else "the whole item"
            other_way = " With --column id= and no name, ids are made from the content." if given else ""
            draft.note(
                f"{what} is repeated from {where}. Give each item an id of its own, or remove one.{other_way}"
            )
        kept.append(draft)
    if repeats := len(drafts) - len(kept):
        notes.append(
            f"Left out for repeating an earlier question on the same image: {count(repeats, 'row')}."
        )
    return kept
