"""Typed rows that seem to have had choices. Nobody could type the letter of a choice that is not shown."""

import re
from collections.abc import Sequence

from seedui.errors import SeeduiError
from seedui.items.layouts.columns import CHOICE_LIKE
from seedui.items.layouts.drafts import Draft
from seedui.items.layouts.keys import letter_in
from seedui.wording import count

_WRONG_ANSWERS = re.compile("distract|wrong|incorrect|foil|negative")


def check_for_lost_choices(drafts: Sequence[Draft], said: list[str], *, with_choices: int) -> None:
    """`drafts` are the typed rows for which nobody named a scorer. `with_choices` counts the other rows."""
    first = drafts[0]
    lettered = [draft for draft in drafts if "A" <= letter_in(draft.answers[0]) <= "J"]
    unexplained = [
        draft
        for draft in lettered
        if not re.search(rf"\b{re.escape(draft.answers[0].strip('().:'))}[.):]", draft.question)
    ]
    if not first.layout.name and not first.columns.has_choices:
        _check_file(drafts, mostly_letters=len(unexplained) > (len(drafts) + with_choices) / 2)
    elif not first.layout.name and (not with_choices or len(lettered) == len(drafts)):
        # Among other typed answers, a letter may be a label in the image.
        for draft in unexplained:
            draft.note(
                f'an item needs 2 to 26 choices, and this has 0. Fill them in, or if "{draft.answers[0]}" '
                "is to be typed, pass --scorer exact."
            )
    if typed := [draft for draft in lettered if draft.is_sound]:
        said.append(
            f"A letter is to be typed, since no choices were found, in {count(len(typed), 'item')}. "
            f"The first is row {typed[0].row}."
        )
    if not first.columns.has_choices:
        said += [
            f"The column {name} may hold choices, but the keys don't fit it, so answers are typed."
            for name in first.columns.others
            if CHOICE_LIKE.search(name) or _WRONG_ANSWERS.search(name)
        ]


def _check_file(drafts: Sequence[Draft], *, mostly_letters: bool) -> None:
    def may_be_choices(run: list[str]) -> bool:
        named = CHOICE_LIKE.search(run[0]) or _WRONG_ANSWERS.search(run[0])
        positions = {str(number) for number in range(len(run) + 1)}
        return bool(named or mostly_letters or all(draft.answers[0] in positions for draft in drafts))

    series = next(filter(may_be_choices, drafts[0].columns.series()), [])
    if series or mostly_letters:
        cause = f"{', '.join(series)} may hold them" if series else "its answers are letters"
        raise SeeduiError(
            f"{drafts[0].file} has no column of choices, but {cause}. Name the choices' columns with "
            f"--column choices={','.join(series) or 'NAME'}. If answers are typed, or the image shows the "
            "choices, pass --scorer exact."
        )
