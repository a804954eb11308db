"""Rows with no choices of their own: they are in the question, or Yes and No, or the answer is typed."""

import re
from collections.abc import Sequence

from seedui.errors import SeeduiError
from seedui.items.item import LETTERS, TYPED_SCORERS, YES_NO, plain_text
from seedui.items.layouts.drafts import SAVED, Draft
from seedui.items.layouts.spelled_out import lift

_LETTER = re.compile(r"\(?([A-J])\)?")
_NUMBER = re.compile(r"[-+]?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?")


def settle_typed(drafts: Sequence[Draft], scorer: str) -> None:
    """Give each its choices or its scorer. `scorer` is the owner's, or empty."""
    for draft in drafts:
        if draft.answers and not draft.layout.as_written:
            _lift_choices(draft)
    typed = [draft for draft in drafts if not draft.choices and draft.is_sound]
    undecided = [each for each in typed if each.answers and not (scorer or each.scorer or each.layout.scorer)]
    if all(_yes_or_no(draft) for draft in undecided):
        for draft in undecided:
            _set_choices(draft, YES_NO, YES_NO.index(_yes_or_no(draft)))
            draft.fixed_order = True
    else:
        _check_for_lost_choices([draft for draft in undecided if not draft.layout.name])
    for draft in typed:
        if not draft.choices:
            with draft.noting():
                _set_scorer(draft, scorer)


def _set_choices(draft: Draft, choices: tuple[str, ...], right: int) -> None:
    draft.choices, draft.key, draft.answers = choices, LETTERS[right], ()


def _yes_or_no(draft: Draft) -> str:
    words = {answer.rstrip(".").capitalize() for answer in draft.answers}
    return words.pop() if len(words) == 1 and words < set(YES_NO) else ""


def _lift_choices(draft: Draft) -> None:
    if len(draft.answers) > 1 or not (lifted := lift(draft.question)):
        return
    answer, texts = plain_text(draft.answers[0]), [plain_text(choice) for choice in lifted.choices]
    if letter := _LETTER.fullmatch(answer):
        right = LETTERS.index(letter[1])
    else:
        right = texts.index(answer) if answer in texts else len(texts)
    if right < len(texts):
        draft.question = lifted.question
        _set_choices(draft, lifted.choices, right)


def _check_for_lost_choices(drafts: Sequence[Draft]) -> None:
    """Nobody could type the right letter of choices that they are not shown."""
    lettered = [
        draft
        for draft in drafts
        if (letter := _LETTER.fullmatch(draft.answers[0]))
        and not re.search(rf"\b{letter[1]}[.):]", draft.question)
    ]
    for draft in lettered:
        if draft.columns.has_choices:
            draft.note(
                f'an item needs 2 to 26 choices, and this has 0. Fill them in, or if "{draft.answers[0]}" '
                "is to be typed, pass --scorer exact."
            )
    if drafts and not drafts[0].columns.has_choices:
        series = drafts[0].columns.series()
        if series or len(lettered) == len(drafts):
            cause = f"{', '.join(series)} may hold them" if series else "its answers are all letters"
            raise SeeduiError(
                f"{drafts[0].file} has no column of choices, but {cause}. Name the choices' columns with "
                f"--column choices={','.join(series) or 'NAME'}, or pass --scorer exact if answers are typed."
            )


def _set_scorer(draft: Draft, given: str) -> None:
    if not draft.answers:
        raise SeeduiError("it has no answer. Fill in the key, or remove the row.")
    usual = "number" if all(map(_NUMBER.fullmatch, draft.answers)) else "exact"
    draft.key = draft.answers[0]
    draft.scorer = given or draft.scorer or draft.layout.scorer or usual
    if draft.scorer == "choice":
        raise SeeduiError(
            "it has no choices, which the scorer choice needs. Add them, or use another scorer."
        )
    if draft.scorer not in TYPED_SCORERS:
        raise SeeduiError(
            f'the scorer "{draft.scorer[:60]}" is not one of {", ".join(TYPED_SCORERS)}. '
            "Correct the cell, or pass --scorer."
        )
    if draft.scorer != "number" and draft.layout is not SAVED:
        draft.precision = ""
    elif draft.scorer == "number" and not re.search(r"\d", draft.key):
        raise SeeduiError(
            f'the answer "{draft.key[:60]}" is not a number. Use another scorer, such as relaxed.'
        )
    draft.precision = draft.precision.removesuffix(".0").removesuffix("nan")
    if not re.fullmatch(r"1?[0-9]|", draft.precision):
        raise SeeduiError(
            f'the precision "{draft.precision[:60]}" is not a number of decimal places. '
            "Correct the cell, or pass --column precision= to ignore the column."
        )
