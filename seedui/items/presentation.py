"""What one responder is shown of an item, and in which order. People and models get it from `present`.

Answers are stored in the dataset's letters, and only `Shown` maps those to and from the letters shown.
"""

import random
import re
from dataclasses import dataclass

from seedui.items.item import IMAGE_MARK, LETTERS, ImageSource, Item
from seedui.items.points import Size

# "Both A and B" names other choices by their place, so none of the item's choices may move.
_NAMES_OTHERS = re.compile(
    r"(?<![\w.'’])[A-Z]\)?\s*(?:,|&|/|\+|、|和|或|(?i:\b(?:and|or|nor)\b))\s*\(?[A-Z](?![A-Za-z0-9])"
    r"|(?i:\([a-z]\)\s*(?:,|&|and|or|nor)\s*\([a-z]\))"
    r"|(?i:\b(?:both|either|neither)\s+[a-z]\s+(?:and|or|nor)\s+[a-z]\b|^\W*[a-z] (?:and|or|&) [a-z]\W*$)"
    r"|(?i:\b(?:options?|choices?|answers?)\s+\(?[a-z1-9]\b|^\W*(?:only [a-z]|[a-z] only)\W*$)"
    r"|(?i:\b(?:first|second|third|last)(?: two| three)? (?:options?|choices?|answers?)\b)"
)
# These stay where they are, and no other choice crosses them.
_STAYS = re.compile(
    r"^\W*[a-z]\W*$|^\W*(?:both|neither|all|none)(?: are (?:correct|true))?\W*$|以上|上述"
    r"|\b(?:all|none|both|neither|any|either)\b.{0,20}"
    r"\b(?:above|below|these|them|options|choices|answers|listed|mentioned|others?)\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Presentation:
    order: str = ""
    """The dataset's letters in the order to show: `CADB` shows choice C first. Empty keeps their order."""
    image: bool = True
    grid: Size | None = None
    """What the responder counts the image's right and bottom edges as, if not as its own pixels."""


PLAIN = Presentation()


@dataclass(frozen=True)
class PlacedImage:
    number: int
    """From 1, as in `<image N>`."""
    source: ImageSource


Part = str | PlacedImage


@dataclass(frozen=True)
class Shown:
    """Holds no key, so nothing that is built from it can give one away."""

    images: tuple[ImageSource, ...]
    context: str
    question: str
    choices: tuple[str, ...]
    order: str
    """The dataset's letter of each choice."""
    image_size: Size | None = None
    grid: Size | None = None

    @property
    def letters(self) -> str:
        return LETTERS[: len(self.choices)]

    def parts(self, text: str) -> tuple[Part, ...]:
        """A text cut at each `<image N>`. A mark for an image that is not shown stays text."""
        found: list[Part] = []
        start = 0
        for mark in IMAGE_MARK.finditer(text):
            if (number := int(mark[1])) <= len(self.images):
                found += [text[start : mark.start()], PlacedImage(number, self.images[number - 1])]
                start = mark.end()
        return tuple(part for part in (*found, text[start:]) if part)

    @property
    def unplaced(self) -> tuple[PlacedImage, ...]:
        """The images that no mark places, in order."""
        texts = self.context, self.question, *self.choices
        placed = {int(number) for text in texts for number in IMAGE_MARK.findall(text)}
        return tuple(PlacedImage(n, image) for n, image in enumerate(self.images, 1) if n not in placed)

    def dataset_letter(self, shown_letter: str) -> str:
        return self.order[LETTERS.index(shown_letter)]

    def shown_letter(self, dataset_letter: str) -> str:
        return LETTERS[self.order.index(dataset_letter)]


def present(item: Item, presentation: Presentation = PLAIN) -> Shown:
    order = presentation.order or item.letters
    return Shown(
        images=item.images if presentation.image else (),
        context=item.context,
        question=item.question,
        choices=tuple(item.choices[LETTERS.index(letter)] for letter in order),
        order=order,
        image_size=item.image_size,
        grid=presentation.grid,
    )


def movable_runs(item: Item) -> list[str]:
    """The runs of letters whose choices may change places among themselves."""
    if item.fixed_order or any(_NAMES_OTHERS.search(choice) for choice in item.choices):
        return []
    pairs = zip(item.letters, item.choices, strict=True)
    return "".join(" " if _STAYS.search(choice) else letter for letter, choice in pairs).split()


def shuffled_order(item: Item, seed: str) -> str:
    """The dataset's letters in the order to show."""
    rng, order = random.Random(seed), item.letters
    for run in movable_runs(item):
        order = order.replace(run, "".join(rng.sample(run, len(run))))
    return order


def rotations(item: Item) -> list[str]:
    """The dataset's own order, then each that moves the choices one more place up: ABCD, BCDA, CDAB, DABC.

    A choice that a study would not move stays put, and no other crosses it.
    """
    runs = movable_runs(item)
    orders = []
    for turn in range(max(map(len, runs), default=1)):
        order = item.letters
        for run in runs:
            order = order.replace(run, run[turn % len(run) :] + run[: turn % len(run)])
        orders.append(order)
    return orders
