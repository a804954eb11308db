"""The items that the owner starred, each with what its figure in a paper shows."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from seedui.analysis.answers import Answers
from seedui.analysis.errors import key_of, standing_tags
from seedui.analysis.figures import Figures
from seedui.analysis.roster import Roster
from seedui.items import Item, Picture
from seedui.items.points import Size
from seedui.store import Ledger, Snapshot
from seedui.store.events import StarEvent
from seedui.study.counting import Category

_MOST_TYPED = 4
_LONGEST_NAME = 40


@dataclass(frozen=True)
class ExampleOption:
    """A choice, or an answer that people typed."""

    letter: str
    """Empty for a typed answer."""
    text: str
    is_right: bool
    votes: int


@dataclass(frozen=True)
class ExampleReply:
    model: str
    response_id: str
    answer: str | None
    score: float | None
    """None where it is ungraded."""
    tag: str
    text: str = ""


@dataclass(frozen=True)
class Example:
    """It has no images and no replies' text until `review.examples.filled` adds them."""

    name: str
    """For its files, without an ending."""
    question_id: str
    context: str
    question: str
    accepted: Sequence[str]
    """The key in force."""
    is_corrected: bool
    """Whether a ruling changed the key."""
    options: Sequence[ExampleOption]
    voters: int
    simulated: bool
    replies: Sequence[ExampleReply]
    image_size: Size | None
    """Where the answer is a click. The key is then a box, and the answers are points."""
    clicks: Sequence[str]
    """People's."""
    images: Sequence[Picture | None] = ()
    """None for one that can't be read."""


def stars(record: Ledger | Snapshot) -> dict[str, Sequence[str]]:
    """By fingerprint, the ids of the models whose replies each starred item shows."""
    latest = {event.fingerprint: event for event in record.events_of(StarEvent)}
    return {at: event.models for at, event in latest.items() if event.starred and at not in record.dropped}


def starred_examples(figures: Figures) -> list[Example]:
    """In the dataset's order."""
    answers, snapshot = figures.answers, figures.snapshot
    if not (starred := stars(snapshot)):
        return []
    labels, tags, marks = Roster(answers).labels, standing_tags(snapshot), answers.marks
    by_people, by_models = answers.of(Category.HEADLINE), answers.of(Category.MODEL)

    def reply(item: Item, row: int) -> ExampleReply:
        response, tag = answers.responses[row], tags.get(key_of(answers, row))
        mark = marks.of(item, response)
        return ExampleReply(
            labels[answers.who[row]],
            response.response_id,
            marks.answer(response),
            None if mark.is_ungraded else mark.score,
            tag.tag if tag and not (mark.is_right or mark.is_ungraded) else "",
        )

    examples: list[Example] = []
    for place, item in enumerate(answers.items):
        if item.fingerprint not in starred:
            continue
        own, accepted = answers.item == place, marks.accepted(item)
        rows = {answers.responses[row].responder_id: row for row in np.flatnonzero(own & by_models).tolist()}
        # Where the answer is several choices, people's votes are for whole answers.
        listed = () if item.is_single_choice else zip(item.letters, item.choices, strict=True)
        examples.append(
            Example(
                name=_file_name(item, {each.name.lower() for each in examples}),
                question_id=item.question_id,
                context=item.context,
                question="\n".join([item.question, *(f"{letter}) {text}" for letter, text in listed)]),
                accepted=sorted(accepted, key=lambda each: (each != item.key, each)),
                is_corrected=accepted != item.accepted,
                options=_options(answers, item, own & by_people),
                voters=int((own & by_people).sum()),
                simulated=answers.simulated,
                replies=[reply(item, rows[who]) for who in starred[item.fingerprint] if who in rows],
                image_size=item.image_size,
                clicks=[each.answer or "" for each in answers.select(own & by_people) if item.image_size],
            )
        )
    return examples


def _file_name(item: Item, taken: set[str]) -> str:
    name = "example-" + (re.sub(r"[^A-Za-z0-9]+", "-", item.question_id)[:_LONGEST_NAME].strip("-") or "item")
    return f"{name}-{item.fingerprint[:8]}" if name.lower() in taken else name


def _options(answers: Answers, item: Item, among: np.ndarray) -> list[ExampleOption]:
    rows = np.flatnonzero(among & answers.has_answer).tolist()
    if item.image_size:
        inside = int((answers.score[rows] == 1).sum())
        sides = ("inside the box", True, inside), ("outside it", False, len(rows) - inside)
        return [ExampleOption("", *side) for side in sides if rows]
    if item.is_single_choice:
        votes, accepted = Counter(answers.responses[row].answer for row in rows), answers.marks.accepted(item)
        return [
            ExampleOption(letter, text, letter in accepted, votes[letter])
            for letter, text in zip(item.letters, item.choices, strict=True)
        ]
    spelling = {answers.vote[row]: answers.responses[row].answer or "" for row in reversed(rows)}
    commonest = Counter(spelling[answers.vote[row]] for row in rows).most_common(_MOST_TYPED)
    return [ExampleOption("", text, answers.marks.mark(item, text).is_right, n) for text, n in commonest]
