"""What a browser is handed under seal: tickets, the names of images, and cohorts' links. Never a key."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any

from seedui.items import Dataset, Item
from seedui.items.item import ImageSource
from seedui.items.presentation import Shown
from seedui.locales import Catalogue, catalogue
from seedui.scoring import scorer_of
from seedui.study.settings import Cohort
from seedui.web.seals import Seals

IMAGES = "/api/v1/images/"


class Stimuli:
    def __init__(self, dataset: Dataset, seals: Seals) -> None:
        self._dataset, self._seals = dataset, seals

    def describe(
        self, item: Item, shown: Shown, root: str = "", words: Catalogue | None = None
    ) -> dict[str, Any]:
        """The `Item` of `ui/widget/types.js`."""
        scorer = scorer_of(item)
        urls = [root + IMAGES + self._names[image] for image in shown.images]
        described = {
            "question": shown.question,
            "context": shown.context,
            "choices": shown.choices,
            "image_url": urls[0] if urls else None,
            "image_urls": urls,
            "answer_type": scorer.answer_type,
        }
        if not (instruction := scorer.instruction(item)):
            return described
        return described | {
            "instruction": instruction.worded(words or catalogue()),
            "reads_numbers": scorer.reads_numbers,
        }

    def image(self, name: str) -> ImageSource | None:
        place = self._seals.open("image", name)
        fingerprint, index = place if isinstance(place, list) else (place, 0)
        item = self._dataset.by_fingerprint.get(fingerprint)
        return item.images[index] if item else None

    @cached_property
    def _names(self) -> dict[ImageSource, str]:
        """A name tells nothing of the item, and is the same for everyone and for all items with that file.

        A first image goes by the fingerprint alone, as it does in pages that were opened before an upgrade.
        """
        places = {
            image: [item.fingerprint, index] if index else item.fingerprint
            for item in self._dataset
            for index, image in enumerate(item.images)
        }
        return {image: self._seals.seal("image", place) for image, place in places.items()}


class CohortLinks:
    def __init__(self, seals: Seals, cohorts: Iterable[Cohort]) -> None:
        self._seals = seals
        self._codes = {each.name: seals.seal("cohort", each.name) for each in cohorts}

    def under(self, base: str) -> dict[str, str]:
        """By cohort."""
        return {name: f"{base.rstrip('/')}/?cohort={code}" for name, code in self._codes.items()}

    def cohort(self, code: str) -> str | None:
        """Empty for no code, and None for one that is not ours."""
        return self._seals.open("cohort", code) if code else ""
