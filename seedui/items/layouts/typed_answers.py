"""Rows with no choices of their own: they are in the question, or Yes and No, or the answer is typed."""

import re
from collections import Counter
from collections.abc import Sequence

from seedui.errors import SeeduiError
from seedui.items.item import LETTERS, LIST_SCORERS, TYPED_SCORERS, YES_NO, plain_text
from seedui.items.layouts.box_keys import as_one_box, is_box
from seedui.items.layouts.columns import likely_names
from seedui.items.layouts.drafts import SAVED, Draft
from seedui.items.layouts.keys import truth_values
from seedui.items.layouts.list_keys import as_one_list
from seedui.items.layouts.lost_choices import check_for_lost_choices
from seedui.items.layouts.spelled_out import lift, lift_loosely
from seedui.items.numerals import to_number, with_plain_numbers

_LETTER = re.compile(r"\(?([A-J])\)?")
_NAMED_LETTERS = re.compile(r"\bA\b.*\bB\b|\bA-[B-J]\b", re.DOTALL)
_ASKS_YES_OR_NO = re.compile(
    r"(?i)(?:^|[.,:]\s)(?:is|are|was|were|do|does|did|can|could|has|have|will|would|should)\b[^.]*\?"
    r"|yes or no"
)
# A code, a season or a month, a list, and TeX.
_ONLY_LIKE_A_NUMBER = re.compile(r"^0\d|^(?:19|20)\d\d/|/(?:19|20)\d\d$|,\d\d?(?![\d,])|^0,|frac")
_FORMULA = re.compile(r"\\(?:[dt]?frac|sqrt|pi|infty)(?![a-z])|√|sqrt\(|\d ?(?:π|pi\b)|^(?:π|pi/)")
_ARITHMETIC = re.compile(
    r"^\$.+\$$|^\\\(.+\\\)$|[\w)}]\^|\d[a-z]? ?[+*] ?[\w(]|[a-z] ?[+*] ?\d|^\(-?\d.*,.*\d\)$"
)
_WORD = re.compile(r"(?<![\\A-Za-z])(?!sin|cos|tan|log|exp)[A-Za-z]{3}")
_DECIMAL_COMMA = re.compile(r"\D{0,3}(?:\d{1,3}(?:\.\d{3})+|\d+),\d+(?:[eE][-+]?\d+)?[ %°€]*")
_LIKE_THOUSANDS = re.compile(r"\D{0,3}[1-9]\d{0,2}[.,]\d{3}[ %°€]*")
_VOTERS = 10
_LEAST_SHARE_WITH_VOTES = 0.9


def settle_typed(drafts: Sequence[Draft], scorer: str, said: list[str]) -> None:
    """Give each its choices or its scorer. `scorer` is the owner's, or empty."""
    for draft in drafts:
        if draft.choices or draft.layout.as_written or draft.scorer in LIST_SCORERS:
            continue
        if not (draft.scorer or draft.layout.scorer) and is_box(draft):
            draft.scorer = "point"
        elif draft.answers:
            _lift_choices(draft, loosely=not (scorer or draft.scorer or draft.layout.scorer))
    typed = [draft for draft in drafts if not draft.choices and draft.is_sound]
    undecided = [each for each in typed if each.answers and not (scorer or each.scorer or each.layout.scorer)]
    _read_truth_values(undecided, said)
    undecided = [draft for draft in undecided if not draft.choices]
    if all(_yes_or_no(draft) for draft in undecided):
        for draft in undecided:
            _set_choices(draft, YES_NO, YES_NO.index(_yes_or_no(draft)))
            draft.fixed_order = True
    else:
        check_for_lost_choices(undecided, said, with_choices=sum(bool(each.choices) for each in drafts))
    typed = [draft for draft in typed if not draft.choices]
    by_vote = _lists_votes(typed)
    _read_decimal_commas(
        [each for each in typed if (scorer or each.scorer or each.layout.scorer) in ("", "number", "relaxed")]
    )
    for draft in typed:
        with draft.noting():
            _set_scorer(draft, scorer, by_vote=by_vote)
            _check_precision(draft)
            _check_tolerance(draft)


def _set_choices(draft: Draft, choices: tuple[str, ...], right: int) -> None:
    draft.choices, draft.key, draft.answers = choices, LETTERS[right], ()


def _yes_or_no(draft: Draft) -> str:
    words = {answer.rstrip(".").capitalize() for answer in draft.answers}
    return words.pop() if len(words) == 1 and words < set(YES_NO) else ""


def _read_truth_values(drafts: Sequence[Draft], said: list[str]) -> None:
    if not (pair := truth_values(answer for draft in drafts for answer in draft.answers)):
        return
    choices: tuple[str, str]
    if likely_names("statement", [drafts[0].columns.question]):
        choices, cause = ("True", "False"), "Each item is a statement"
    elif sum(bool(_ASKS_YES_OR_NO.search(draft.question)) for draft in drafts) > len(drafts) / 2:
        choices, cause = YES_NO, "The questions ask for yes or no"
    else:
        if len({draft.answers for draft in drafts}) > 1:
            said.append(f"Every typed key is {pair[0]} or {pair[1]}, and is to be typed so.")
        return
    for draft in drafts:
        _set_choices(draft, choices, pair.index(draft.answers[0].lower()))
        draft.fixed_order = True
    said.append(f"{cause}, so the key {pair[0]} is read as {choices[0]} and {pair[1]} as {choices[1]}.")


def _lift_choices(draft: Draft, *, loosely: bool) -> None:
    lifted = certain = lift(draft.question)
    if not certain and loosely and _LETTER.fullmatch(draft.answers[0]):
        lifted = lift_loosely(draft.question)
    if len(set(draft.answers)) > 1 or not lifted:
        return
    answer, texts = plain_text(draft.answers[0]), [plain_text(choice) for choice in lifted.choices]
    if letter := _LETTER.fullmatch(answer):
        right = LETTERS.index(letter[1])
    else:
        right = texts.index(answer) if answer in texts else len(texts)
    if right < len(texts):
        draft.question = lifted.question
        _set_choices(draft, lifted.choices, right)
        draft.fixed_order |= not certain and bool(_NAMED_LETTERS.search(" ".join((draft.question, *texts))))


def _lists_votes(drafts: Sequence[Draft]) -> bool:
    """Whether the items list ten annotators' answers. A few have fewer, where one was left blank."""
    full = [draft.answers for draft in drafts if len(draft.answers) == _VOTERS]
    has_repeats = any(len(set(answers)) < _VOTERS for answers in full)
    return has_repeats and len(full) >= _LEAST_SHARE_WITH_VOTES * len(drafts)


def _read_decimal_commas(drafts: Sequence[Draft]) -> None:
    """Excel parts cells by semicolons where a comma marks decimals. The other keys tell what `3,450` is."""
    drafts = [draft for draft in drafts if draft.separator == ";" and len(draft.answers) == 1]
    clear = [draft.answers[0] for draft in drafts if not _LIKE_THOUSANDS.fullmatch(draft.answers[0])]
    has_commas = any(map(_DECIMAL_COMMA.fullmatch, clear))
    has_points = any("." in key and to_number(key) is not None for key in clear)
    for draft in drafts:
        try:
            draft.answers = (with_decimal_point(draft.answers[0], commas=has_commas, points=has_points),)
        except SeeduiError as error:
            draft.scorer = draft.scorer or draft.layout.scorer or "graded"
            draft.note(error, "warning")


def with_decimal_point(key: str, *, commas: bool = False, points: bool = False) -> str:
    """A key of a file with semicolons, given which decimal marks the other keys have."""
    with_point = key.replace(".", "").replace(",", ".")
    if not _LIKE_THOUSANDS.fullmatch(key):
        return with_point if _DECIMAL_COMMA.fullmatch(key) else key
    if "," in key and commas == points:
        raise SeeduiError(
            f'the comma in the answer "{key}" may mark decimals or thousands. '
            f"Write {with_point} or {key.replace(',', '')}, so that it is scored as a number."
        )
    return with_point if commas and not points else key


def has_number(key: str) -> bool:
    """The least that the scorer `number` needs of a key."""
    return bool(re.search(r"\d", with_plain_numbers(key)))


def _is_number(key: str) -> bool:
    return to_number(key) is not None and not _ONLY_LIKE_A_NUMBER.search(key)


def _is_expression(key: str) -> bool:
    return bool(_FORMULA.search(key) or (_ARITHMETIC.search(key) and not _WORD.search(key)))


def _usual_scorer(answers: Sequence[str]) -> str:
    if all(map(_is_number, answers)):
        return "number"
    return "math" if all(_is_number(each) or _is_expression(each) for each in answers) else "graded"


def _set_scorer(draft: Draft, given: str, *, by_vote: bool) -> None:
    if not draft.answers:
        raise SeeduiError("it has no answer. Fill in the key, or remove the row.")
    named = given or draft.scorer or draft.layout.scorer
    draft.scorer = named or ("vqa" if by_vote else _usual_scorer(draft.answers))
    if draft.scorer == "point":
        draft.answers = as_one_box(draft.answers)
    elif draft.scorer in LIST_SCORERS:
        draft.answers = as_one_list(draft.answers)
    counts = Counter(draft.answers)
    commonest_first = sorted(counts.elements(), key=lambda answer: -counts[answer])
    draft.answers = tuple(commonest_first if draft.scorer == "vqa" else counts)
    draft.key = draft.answers[0]
    if draft.scorer == "choice":
        raise SeeduiError(
            "it has no choices, which the scorer choice needs. Add them, or use another scorer."
        )
    if draft.scorer not in TYPED_SCORERS:
        raise SeeduiError(
            f'the scorer "{draft.scorer[:60]}" is not one of {", ".join(TYPED_SCORERS)}. '
            "Correct the cell, or pass --scorer."
        )
    if draft.scorer == "number" and not has_number(draft.key):
        raise SeeduiError(
            f'the answer "{draft.key[:60]}" is not a number. Use another scorer, such as relaxed.'
        )


def _check_precision(draft: Draft) -> None:
    if draft.scorer not in ("number", "math") and draft.layout is not SAVED:
        draft.precision = ""
    draft.precision = draft.precision.removesuffix(".0").removesuffix("nan")
    if not re.fullmatch(r"1?[0-9]|", draft.precision):
        raise SeeduiError(
            f'the precision "{draft.precision[:60]}" is not a number of decimal places. '
            "Correct the cell, or pass --column precision= to ignore the column."
        )


def _check_tolerance(draft: Draft) -> None:
    written = draft.tolerance.removesuffix("nan")
    draft.tolerance = re.sub(r"^(?:±|\+/?-) ?", "", written)
    if draft.tolerance and draft.scorer != "number":
        draft.note(f"its tolerance is not used, since its scorer is {draft.scorer} and not number.", "oddity")
        draft.tolerance = ""
    if draft.separator == ";":
        draft.tolerance = draft.tolerance.replace(",", ".")
    if draft.tolerance and ((amount := to_number(draft.tolerance)) is None or amount < 0):
        raise SeeduiError(
            f'the tolerance "{written[:60]}" is not an amount such as 0.5, or a share of the key such as 5%. '
            "Correct the cell, or pass --column tolerance= to ignore the column."
        )
