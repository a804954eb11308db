"""What a browser is handed under seal: tickets, the names of images, and cohorts' links. Never a key."""

import time
from typing import Any

from seedui.errors import SeeduiError
from seedui.items import Item
from seedui.items.item import ImageSource
from seedui.items.presentation import Presentation, Shown
from seedui.items.versions import stamp_of, unknown_wording
from seedui.locales import Catalogue, Message, catalogue
from seedui.scoring import scorer_of
from seedui.scoring.sequence import orders_all
from seedui.store import Responder, derived_id, new_id
from seedui.study.assignment import Task, Work
from seedui.study.language import without_images, worded
from seedui.web.seals import Seals
from seedui.workspace import Workspace

IMAGES = "/api/v1/images/"
_MOST_PREVIEWS = 100


class Tickets:
    def __init__(self, workspace: Workspace, seals: Seals) -> None:
        self._workspace, self._seals = workspace, seals
        self._issued: dict[tuple[str, str], float] = {}
        """For timed items, by person and fingerprint. A ticket can't hold it, as it never changes."""
        self._previews: dict[str, ImageSource] = {}
        """By name, the last few images of questions that the owner is only trying."""

    def issue(self, person: Responder, task: Task) -> str:
        # Padded, or its length would tell an attention check from an item.
        sealed: list[object] = [task.item.fingerprint, task.shown.order, task.phase.ljust(8)]
        if task.time_limit:
            self._issued.setdefault((person.responder_id, task.item.fingerprint), time.time())
        if task.time_limit or task.hint:
            sealed += [task.time_limit, task.hint]
        return self._seals.seal(f"ticket {person.responder_id}", sealed)

    def task(self, person: Responder, ticket: str, work: Work) -> Task:
        if not (sealed := self._seals.open(f"ticket {person.responder_id}", ticket)):
            raise SeeduiError("This ticket is not one of yours. Take tickets from /api/v1/next.")
        fingerprint, order, phase, *conditions = sealed
        if not (item := work.item(fingerprint) or _drawn_long_ago(work, fingerprint, order)):
            raise SeeduiError(Message("refusal.item_gone"))
        time_limit, hint = conditions or (None, None)
        issued_at = self._issued.get((person.responder_id, fingerprint), 0)
        return Task(item, Presentation(order), phase.strip(), time_limit, hint, issued_at)

    def describe(
        self, item: Item, shown: Shown, root: str = "", words: Catalogue | None = None
    ) -> dict[str, Any]:
        """The `Item` of `ui/widget/types.js`."""
        scorer, words = scorer_of(item), words or catalogue()
        shown = worded(item, shown, words)
        names = self._workspace.derived("image names", self._image_names)
        urls = [root + IMAGES + (names.get(image) or self._preview_name(image)) for image in shown.images]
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
        if item.images and not shown.images:
            words = without_images(words)
        return described | {
            "instruction": instruction.worded(words),
            "reads_numbers": scorer.reads_numbers,
            **({"image_size": item.image_size} if item.image_size else {}),
            **({"orders_all": True} if orders_all(item) else {}),
        }

    def _preview_name(self, image: ImageSource) -> str:
        name = next((name for name, each in self._previews.items() if each is image), None) or new_id()
        self._previews = dict(list(self._previews.items())[-_MOST_PREVIEWS:]) | {name: image}
        return name

    def image(self, name: str) -> ImageSource | None:
        if preview := self._previews.get(name):
            return preview
        place = self._seals.open("image", name)
        # In a page that release 0.2 served, a first image goes by the fingerprint alone.
        fingerprint, index, *_ = place if isinstance(place, list) else (place, 0)
        dataset = self._workspace.dataset
        earlier, item = dataset.earlier.get(fingerprint), dataset.successor(fingerprint)
        if not item or (earlier and earlier.change == "image") or index >= len(item.images):
            return None
        return item.images[index]

    def _image_names(self) -> dict[ImageSource, str]:
        """A name tells nothing of the item, and is the same for everyone and for all items with that file.

        It changes with the file, so that no browser shows a replaced image from its cache.
        """
        places = {
            image: [item.fingerprint, index, derived_id("", stamp_of(image))[:6]]
            for item in self._workspace.dataset
            for index, image in enumerate(item.images)
        }
        return {image: self._seals.seal("image", place) for image, place in places.items()}

    def cohort_links(self, base: str) -> dict[str, str]:
        """By cohort."""
        names = [each.name for each in self._workspace.running_study().settings.cohorts]
        return {name: f"{base.rstrip('/')}/?cohort={self._seals.seal('cohort', name)}" for name in names}

    def cohort(self, code: str) -> str | None:
        """Empty for no code, and None for one that is not ours."""
        return self._seals.open("cohort", code) if code else ""


def _drawn_long_ago(work: Work, fingerprint: str, order: str) -> Item | None:
    """A version that release 0.2 handed out. It kept no wording, but the ticket tells enough."""
    return unknown_wording(fingerprint, {"question_id": "(unknown)"}, len(order)) if work.name else None
