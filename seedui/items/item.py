"""One question with its images, and a set of them."""

import hashlib
import re
import string
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, Protocol, overload

LETTERS = string.ascii_uppercase
YES_NO = ("Yes", "No")
"""The choices of a question that came with none, and whose key is one of these."""
LIST_SCORERS = ("set", "sequence")
"""The members of their answers may be typed, or be choices."""
TEXT_SCORERS = ("graded", "exact", "number", "math", "relaxed", "anls", "contains", "vqa")
TYPED_SCORERS = (*TEXT_SCORERS, *LIST_SCORERS, "point")
"""All whose answers are stored as text. Each is the `SCORER` of a module in `seedui.scoring`."""
AverageOver = Literal["", "subset", "subtype"]
IMAGE_MARK = re.compile(r"<image[ _]?([1-9][0-9]?)>", re.IGNORECASE)
"""Places an item's Nth image in its text."""


def cluster_numbers(image_ids: Sequence[Sequence[str]]) -> list[int]:
    """For each item's images, the place of the first item in its cluster.

    Items that share an image are one cluster, directly or through other items. One with no image is its own.
    """
    earlier = list(range(len(image_ids)))

    def first(item: int) -> int:
        while earlier[item] != item:
            earlier[item] = earlier[earlier[item]]
            item = earlier[item]
        return item

    first_shown_by: dict[str, int] = {}
    for item, images in enumerate(image_ids):
        for image in images:
            low, high = sorted((first(item), first(first_shown_by.setdefault(image, item))))
            earlier[high] = low
    return [first(item) for item in range(len(image_ids))]


@dataclass(frozen=True)
class Picture:
    """An encoded image, ready for a browser or a model."""

    data: bytes
    media_type: str


class ImageSource(Protocol):
    def read(self) -> Picture:
        """The image's own bytes, unless it is a TIFF or EXIF says to turn it. Safe from any thread.

        Raises SeeduiError where the image is missing or broken.
        """

    def __hash__(self) -> int: ...


def plain_text(text: str) -> str:
    """Text without the differences that saving it in another file form brings."""
    return " ".join(unicodedata.normalize("NFC", text).split())


@dataclass(frozen=True)
class Item:
    question_id: str
    question: str
    choices: tuple[str, ...]
    """Empty where the answer is typed."""
    key: str
    """The letter of a single choice, or the first of `answers`."""
    subset: str
    subtype: str
    image_id: str
    """Of the first image, or empty. It groups items, and a dataset may give one id to files that differ."""
    image: ImageSource | None = field(compare=False, repr=False)
    """The first of `images`."""
    metadata: Mapping[str, str] = field(default_factory=dict, compare=False)
    scorer: str = "choice"
    """A name in `scoring.SCORERS`."""
    context: str = ""
    """Text that comes with the question: a hint, a passage, a unit."""
    answers: tuple[str, ...] = ()
    """The accepted typed answers. Under `vqa`, each annotator's, with repeats and the commonest first."""
    precision: int | None = None
    """The decimal places to which a number is compared."""
    more_images: tuple[ImageSource, ...] = field(default=(), compare=False, repr=False)
    more_image_ids: tuple[str, ...] = ()
    fixed_order: bool = False
    """Whether the choices must keep their letters, as where the question or the image spells them out."""
    identity: str = field(default="", compare=False)
    """Its fingerprint, where that is not its `wording`: after its image was replaced, for one."""
    tolerance: str = ""
    """How far from the key a number may be: an amount (`0.5`), or a share of the key (`5%`)."""
    image_size: tuple[int, int] | None = field(default=None, compare=False)
    """Width and height in pixels, where the answer is a click."""

    @property
    def is_single_choice(self) -> bool:
        """Whether the answer is one letter. Any other is stored as text, a list of choices included."""
        return bool(self.choices) and self.scorer not in LIST_SCORERS

    @property
    def widget(self) -> str:
        """How it is answered, where the choices or their absence don't tell: `set`, `sequence` or `point`."""
        return self.scorer if self.scorer in (LIST_SCORERS if self.choices else ("point",)) else ""

    @property
    def images(self) -> tuple[ImageSource, ...]:
        """Items that show one file share one source, so a source can key a cache."""
        return () if self.image is None else (self.image, *self.more_images)

    @property
    def image_ids(self) -> tuple[str, ...]:
        return (self.image_id, *self.more_image_ids) if self.image_id else ()

    @property
    def letters(self) -> str:
        return LETTERS[: len(self.choices)]

    @cached_property
    def fingerprint(self) -> str:
        """What ties a response to this version of the item."""
        return self.identity or self.wording

    @cached_property
    def wording(self) -> str:
        """A hash of what the item says. Stored in every database, so the recipe never changes.

        The key, the scorer and the images' bytes are left out: answers follow a question into a file with
        a corrected key or re-encoded images, and never to another question that reuses the id.
        """
        text = "\x1f".join(map(plain_text, (self.question_id, self.question, *self.choices)))
        if (context := plain_text(self.context)) or self.more_images:
            text += f"\x1e{context}\x1e{len(self.more_images)}"
        if self.image is None:
            text += "\x1d"
        if self.widget:
            text += f"\x1c{self.widget}"
        return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:20]

    @cached_property
    def accepted(self) -> frozenset[str]:
        """What a scorer holds an answer against: the typed answers, or the key and its twins."""
        return self.twins(self.key) if self.is_single_choice else frozenset(self.answers)

    def twins(self, letter: str) -> frozenset[str]:
        """The letters of all choices that read the same as this one, itself included."""
        text = plain_text(self.choices[LETTERS.index(letter)])
        if self.more_images and "<image" in text.lower():
            return frozenset(letter)
        return frozenset(LETTERS[i] for i, choice in enumerate(self.choices) if plain_text(choice) == text)


@dataclass(frozen=True)
class EarlierVersion:
    item: Item
    """With no images. Its question is empty where a release that kept no wording stored the answers."""
    change: Literal["edited", "image", "removed", "check"]
    """A `check` is an attention check that a study made up. It never was in the dataset."""


@dataclass(frozen=True)
class Credit:
    """Whose data this is. Empty fields are unknown."""

    title: str
    authors: str = ""
    licence: str = ""
    url: str = ""


@dataclass(frozen=True)
class ReadOptions:
    """What the owner can say about a file that the file does not say itself."""

    key_base: int | None = None
    encoding: str | None = None
    allow_outside_paths: bool = False
    scorer: str = ""
    """For typed items, in place of the layout's."""
    columns: tuple[tuple[str, str], ...] = ()
    """Pairs of a field and the column that holds it."""
    where: tuple[tuple[str, str], ...] = ()
    """Pairs of a column and a value that a row may have in it."""
    skip_bad: bool = False
    loose_images: bool = False
    """Whether images came without their folders, so that one may be found by its name alone."""
    is_selection: bool = False
    """Whether `where` holds for one command, so that items must have the ids that they have without it."""


@dataclass(frozen=True)
class Dataset(Sequence[Item]):
    name: str
    """Short, for the CSV's `dataset` column: `seed-bench-2-plus`, `sample`, a Hub id or a file's name."""
    source: str
    """What opens it again from any working folder."""
    items: tuple[Item, ...] = field(repr=False)
    credit: Credit
    fallback_reason: str = ""
    """Why the benchmark could not be had, where this is the sample standing in for it."""
    notes: tuple[str, ...] = ()
    """What a reader of any figure must know: what was left out, and where the score is not the official."""
    is_selection: bool = False
    """Whether rows were left out for one command, so that a missing item is not a removed one."""
    earlier: Mapping[str, EarlierVersion] = field(default_factory=dict, compare=False, repr=False)
    """By fingerprint, the versions of these items that the record knows and the dataset no longer has."""
    average_over: AverageOver = ""
    """The field whose groups count equally in Overall, where the official score is such a mean."""

    @overload
    def __getitem__(self, index: int) -> Item: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Item]: ...
    def __getitem__(self, index: int | slice) -> Item | Sequence[Item]:
        return self.items[index]

    def __len__(self) -> int:
        return len(self.items)

    def __iter__(self) -> Iterator[Item]:
        return iter(self.items)

    @cached_property
    def by_id(self) -> Mapping[str, Item]:
        return {item.question_id: item for item in self.items}

    @cached_property
    def by_fingerprint(self) -> Mapping[str, Item]:
        return {item.fingerprint: item for item in self.items}

    @cached_property
    def places(self) -> Mapping[str, int]:
        """Each item's place in `items`, by fingerprint."""
        return {item.fingerprint: place for place, item in enumerate(self.items)}

    def any_version(self, fingerprint: str) -> Item | None:
        earlier = self.earlier.get(fingerprint)
        return earlier.item if earlier else self.by_fingerprint.get(fingerprint)

    def successor(self, fingerprint: str) -> Item | None:
        """The item as it stands, given any of its versions."""
        earlier = self.earlier.get(fingerprint)
        return self.by_id.get(earlier.item.question_id) if earlier else self.by_fingerprint.get(fingerprint)

    @cached_property
    def clusters(self) -> Mapping[str, int]:
        """Each item's cluster in the statistics, by fingerprint."""
        numbers = cluster_numbers([item.image_ids for item in self.items])
        return {item.fingerprint: number for item, number in zip(self.items, numbers, strict=True)}

    @cached_property
    def scorers(self) -> frozenset[str]:
        return frozenset(item.scorer for item in self.items)

    @cached_property
    def subsets(self) -> tuple[str, ...]:
        return tuple(sorted({item.subset for item in self.items}))
