"""Keys that are lists: all that apply (`set`), or an order (`sequence`)."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from seedui.errors import SeeduiError
from seedui.items.item import LETTERS, LIST_SCORERS
from seedui.items.layouts.drafts import Draft
from seedui.items.layouts.keys import KeyCell, names_choice, read_keys
from seedui.items.layouts.list_cells import answers_in
from seedui.items.layouts.spelled_out import lift
from seedui.items.lists import joined, members
from seedui.wording import count

_ASKS_ORDER = re.compile(
    r"(?:^|[.?!:]\s+|\n|please )(?:(?:rank|sort|arrange|reorder)\b|order (?:the|these|them)\b"
    r"|(?:put|list|place|name|give)\b[^.?]*\b(?:in (?:\w+ ){0,2}order|from \w+ to \w+)\b)|排序|排列",
    re.IGNORECASE,
)
_ASKS_ALL = re.compile(
    r"\ball that apply\b|\b(?:select|choose|tick|check|mark|pick|list|name) (?:all|every|two|three)\b"
    r"|\bone or more (?:\w+ )?(?:options|choices|answers)\b|多选|不定项",
    re.IGNORECASE,
)
_SHARE_WITH_SEVERAL = 1 / 3
"""With so many keys of several choices, a subset is of select-all items, and one choice is a list of one."""
_STRAY_SHARE = 0.01
_KINDS = {"set": "select-all", "sequence": "an order"}


def settle_lists(drafts: Sequence[Draft], scorer: str, base: int | None, said: list[str]) -> None:
    """Give each row whose key is a list its scorer and its key. `scorer` is the owner's, or empty."""
    scorer = scorer if scorer in LIST_SCORERS else ""
    for draft in drafts:
        if not draft.choices and not draft.layout.as_written:
            _lift_choices(draft, scorer or draft.scorer or draft.answer_type)
    parts = {id(draft): _parts(draft.key_cell) for draft in drafts if draft.key_cell}
    for draft in drafts:
        if not (draft.scorer or draft.layout.scorer) and (kind := draft.answer_type) in LIST_SCORERS:
            # With one key, the choices are themselves orders, or the answer is a number from a sequence.
            size = len(parts[id(draft)] if draft.key_cell else members(joined(draft.answers)))
            draft.scorer = kind if kind == "set" or size > 1 else ""
    unnamed = [draft for draft in drafts if not (scorer or draft.scorer or draft.layout.scorer)]
    _find_by_content([draft for draft in unnamed if not draft.layout.as_written], parts)
    for kind, words in _KINDS.items():
        if found := [draft for draft in unnamed if draft.scorer == kind]:
            said.append(
                f"By key and question, the answer is {words} ({kind}) in {count(len(found), 'item')}. "
                f"The first is row {found[0].row}. A column named scorer can say otherwise."
            )
    for draft in drafts:
        draft.scorer = scorer or draft.scorer
    listed = [draft for draft in drafts if draft.key_cell and draft.scorer in LIST_SCORERS]
    keys = iter(read_keys(drafts[0].file, [cell for draft in listed for cell in parts[id(draft)]], base))
    for draft in listed:
        with draft.noting():
            draft.key_cell = None
            draft.key = _as_key([next(keys) for _ in parts[id(draft)]], draft.scorer)
            draft.answers = (draft.key,)


def list_key(text: str, choices: tuple[str, ...], scorer: str) -> str:
    """One key by itself, as it is stored. With no file to tell how positions count, only some are read."""
    if not choices:
        return as_one_list(answers_in(text))[0]
    # The stored form means letters, whatever the choices read.
    column = "answer_letter" if re.fullmatch("[A-Z](, [A-Z])*", text) else ""
    try:
        keys = read_keys("", _parts(KeyCell(text, choices, column, lettered=True, quoted=False)), None)
    except SeeduiError as error:
        raise SeeduiError(
            f'the answer "{text[:60]}" can be read in two ways. Write it in letters.'
        ) from error
    return _as_key(keys, scorer)


def as_one_list(answers: Sequence[str]) -> tuple[str, ...]:
    """A typed key's cells are its members, unless each is the whole list in another order."""
    if len(answers) == 1 and re.fullmatch(r"\[[-\d., ]*\d *\]", answers[0]):
        return (joined(members(answers[0])),)
    lists = {frozenset(members(each.casefold())) for each in answers}
    is_whole = len(answers) == 1 or (len(lists) == 1 and len(lists.pop()) > 1)
    return tuple(answers) if is_whole else (joined(answers),)


def _lift_choices(draft: Draft, scorer: str) -> None:
    if scorer in ("", *LIST_SCORERS) and draft.answers and (lifted := lift(draft.question)):
        cell = KeyCell(joined(draft.answers), lifted.choices, draft.columns.key, lettered=True, quoted=True)
        if all(map(names_choice, parts := _parts(cell))) and (scorer or len(parts) > 1):
            draft.question, draft.choices = lifted.question, lifted.choices
            draft.key_cell, draft.answers = cell, ()


def _parts(cell: KeyCell) -> list[KeyCell]:
    """A cell for each choice that the key names. One that names a choice as a whole is not parted."""
    text = cell.text.strip()
    if len(text) < 2 or names_choice(cell):
        return [cell]
    try:
        texts = answers_in(text)
    except SeeduiError:
        return [cell]
    quoted = texts != [text]
    if not quoted:
        texts = re.findall("[A-Z]", text) if re.fullmatch("[A-Z]( ?[A-Z])+", text) else members(text)
    if len(texts) == len(cell.choices) > 2 and set(texts) == {"0", "1"}:
        texts = [letter for letter, tick in zip(LETTERS, texts, strict=False) if tick == "1"]
    return [replace(cell, text=each, quoted=quoted) for each in texts] or [cell]


def _find_by_content(drafts: Sequence[Draft], parts: dict[int, list[KeyCell]]) -> None:
    by_subset, unexplained = defaultdict(list), []
    for draft in drafts:
        if not draft.key_cell:
            # Cells that are lists themselves are accepted answers, and not members.
            is_list = len(set(draft.answers)) == len(members(joined(draft.answers))) == len(draft.answers) > 1
            if is_list and not draft.layout.name:
                draft.scorer = _asked(draft.question)
            continue
        cells, asked = parts[id(draft)], _asked(draft.question)
        texts = [cell.text for cell in cells]
        if len(set(texts)) == len(texts) > 1 and all(map(names_choice, cells)):
            draft.scorer = asked
            unexplained += [] if asked else [draft]
        elif asked == "set" and re.search("(?i)all that apply|多选|不定项", draft.question):
            draft.scorer = asked
        # A row whose type is stated, and is no list, stays a single choice.
        if len(cells) > 1 or "answer_type" not in draft.metadata:
            by_subset[draft.subset].append(draft)
    # So few among single keys are slips, or choices of which either is right.
    if len(unexplained) <= _STRAY_SHARE * sum(map(len, by_subset.values())):
        return
    for draft in unexplained:
        texts = [cell.text for cell in parts[id(draft)]]
        in_order = texts in (sorted(texts), list(draft.choices))
        draft.scorer = "sequence" if len(texts) == len(draft.choices) and not in_order else "set"
    several = {id(draft) for draft in unexplained if draft.scorer == "set"}
    for rows in by_subset.values():
        if sum(id(draft) in several for draft in rows) >= max(2, _SHARE_WITH_SEVERAL * len(rows)):
            for draft in rows:
                draft.scorer = draft.scorer or "set"


def _asked(question: str) -> str:
    return "sequence" if _ASKS_ORDER.search(question) else "set" if _ASKS_ALL.search(question) else ""


def _as_key(keys: Sequence[str | SeeduiError], scorer: str) -> str:
    letters: list[str] = []
    for key in keys:
        if isinstance(key, SeeduiError):
            raise key
        if key in letters:
            raise SeeduiError(f"the answer names choice {key} twice. Correct the cell.")
        letters.append(key)
    return joined(sorted(letters) if scorer == "set" else letters)
