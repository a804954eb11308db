"""Whether a row of a harness's results has an item's question, choices and key."""

import ast
import re
import warnings
from functools import partial

from seedui.importers.harness.run import Sample
from seedui.importers.table.cells import as_number
from seedui.items import Item, plain_text
from seedui.items.presentation import Presentation, present
from seedui.scoring import is_right, scorer_of

QUESTION = "the question"

_LETTERED = re.compile(r"^\s*\(?A[.):] ", re.MULTILINE)
_FRAGILE = re.compile(r"[^ -~]|[\\?]")
# Harnesses cut a prompt at these marks, or drop their numbers.
_IMAGE_MARK = re.compile(r"<image[ _]?\d{0,2}>", re.IGNORECASE)
# lmms-eval puts its own instruction in the place of one that ends the question.
_INSTRUCTION = re.compile(r"(?<=\S) please answer (?:yes or no|directly with)[^.]*\.?$")


def comparable(text: str) -> str:
    return plain_text(_IMAGE_MARK.sub(" ", text)).casefold()


def question_of(item: Item) -> str:
    return _INSTRUCTION.sub("", comparable(item.question))


def holds(text: str, part: str, *, whole: bool = False) -> bool:
    """Whether `text` has these words, but for the garbled accents and doubled backslashes of some logs."""

    def has(text: str, part: str) -> bool:
        if whole or part not in text:
            return text == part
        # Chinese puts no space before a question, so only an ASCII neighbour means a longer word.
        alone = rf"(?<![!-~]){re.escape(part)}(?![!-~])"
        return not part or f" {part} " in f" {text} " or bool(re.search(alone, text))

    text, part = comparable(text), comparable(part)
    if has(text, part):
        return True
    sturdy = plain_text(_FRAGILE.sub("", part))
    return 2 * len(sturdy) >= len(part) and has(plain_text(_FRAGILE.sub("", text)), sturdy)


def difference(sample: Sample, item: Item, *, questions_differ: bool = True) -> str:
    """What the sample has that is not the item's, or nothing.

    Where all items have one question, as when the real one is in the image, a harness words it its own way.
    """
    # A file's question may also have the choices, or an instruction, that were lifted out of the item's.
    texts = filter(None, (sample.question, sample.prompt))
    if questions_differ and not all(holds(text, question_of(item)) for text in texts):
        return QUESTION
    order = shown_order(sample, item) or item.letters
    choices = dict(zip(item.letters, item.choices, strict=True))
    others = (at for at, own in zip(item.letters, order, strict=True) if not _shows(sample, at, choices[own]))
    return next((f"choice {letter}" for letter in others), "")


def shown_order(sample: Sample, item: Item) -> str:
    """The dataset's letters as a rotated or shuffled item showed them. Empty for the dataset's order."""
    choices = dict(zip(item.letters, item.choices, strict=True))
    is_shuffled = sample.may_be_shuffled and not all(_shows(sample, *each) for each in choices.items())
    if sample.copy_of != item.question_id and not is_shuffled:
        return ""
    fitting = {at: [own for own in choices if _shows(sample, at, choices[own])] for at in item.letters}
    order: dict[str, str] = {}
    # An empty cell fits every choice, so it takes the one that is left.
    for at in sorted(fitting, key=lambda at: len(fitting[at])):
        left = [own for own in choices if own not in order.values()]
        # "B) 12" is also in a prompt that has "B) 12 kg".
        order[at] = max(
            [own for own in fitting[at] if own in left] or left, key=lambda own: len(choices[own])
        )
    return "".join(order[at] for at in item.letters)


def _shows(sample: Sample, letter: str, choice: str) -> bool:
    # pandas saves the choice 1.50 as 1.5, and None as an empty cell.
    given = sample.choices.get(letter, "")
    same_number = as_number(given) is not None and as_number(given) == as_number(choice)
    if given and not same_number and not holds(given, choice, whole=True):
        return False
    # The question may have lettered lines of its own, in another style than the choices'.
    labels = {label.strip().replace("A", letter) for label in _LETTERED.findall(sample.prompt)}
    # lmms-eval takes a choice that has "png" or "jpg" in it for an image, and leaves it out.
    if not labels or re.search("png|jpg", choice):
        return True
    return any(holds(sample.prompt, f"{label} {choice}") for label in labels)


def has_other_key(sample: Sample, item: Item) -> bool:
    """A harness writes a key as a letter, as a choice's text, or as one typed answer or a list of them."""
    # Each harness has its own way to write a box.
    if not (key := sample.key.strip()) or item.image_size:
        return False
    if item.widget:
        as_asked = present(item, Presentation(shown_order(sample, item)))
        return not is_right(item, scorer_of(item).read(as_asked, key))
    if not item.choices:
        # Not by the score: under `contains` or `relaxed`, another item's key may earn a full one.
        canonical = partial(scorer_of(item).canonical, item)
        return set(map(canonical, item.answers)).isdisjoint(map(canonical, (key, *listed_texts(key))))
    shown = dict(zip(item.letters, shown_order(sample, item) or item.letters, strict=True))
    own_text = item.choices[item.letters.index(item.key)]
    return not (is_right(item, shown.get(key.strip("()").upper())) or holds(key, own_text, whole=True))


def listed_texts(text: str) -> list[str]:
    """The entries of a list that was saved as Python or JSON writes it: `['a', 'b']`. Else none."""
    if not text.startswith("["):
        return []
    try:
        with warnings.catch_warnings(action="ignore"):  # About escapes that Python does not know.
            entries = ast.literal_eval(text)
    except (SyntaxError, ValueError, TypeError, MemoryError, RecursionError):
        return []
    return list(map(str, entries)) if isinstance(entries, list) else []
