"""What each responder is called in a report or a release."""

import re
from collections.abc import Sequence
from itertools import chain, count

import numpy as np

from seedui.analysis.answers import Answers
from seedui.analysis.model_scores import ModelRows
from seedui.analysis.weights import SubsetWeights
from seedui.store import Responder, Snapshot
from seedui.store.events import ErasureEvent, WithdrawalEvent

_PSEUDONYM = re.compile(r"Annotator ([0-9]{1,9})")


def _labels_of(responders: Sequence[Responder], names: Sequence[str] | None = None) -> list[str]:
    """Their names, or these in their place. Where two share one, the later is numbered."""
    labels: list[str] = []
    taken: set[tuple[str, str]] = set()
    for who, each in enumerate(responders):
        name = names[who] if names else each.name
        if each.simulated and "simulated" not in name.lower():
            name += " (simulated)"
        label, copy = name, 1
        while (each.kind, label) in taken:
            copy += 1
            label = f"{name} ({copy})"
        taken.add((each.kind, label))
        labels.append(label)
    return labels


def pseudonyms(snapshot: Snapshot) -> dict[str, str]:
    """By id, lowest first. People are numbered as they came into the record, so that no number moves.

    Those who have gone keep their places, and someone from a release keeps its number where that is free.
    """
    stored = snapshot.stored_responders or snapshot.responders
    people: list[Responder | None] = [each for each in stored.values() if each.kind == "human"]
    departures: list[WithdrawalEvent | ErasureEvent] = [
        *snapshot.events_of(WithdrawalEvent),
        *snapshot.events_of(ErasureEvent),
    ]
    for event in sorted(departures, key=lambda each: each.order, reverse=True):
        for place in event.places:
            people.insert(place, None)
    ids: dict[int, str] = {}
    for place, person in enumerate(people, 1):
        released = person and person.details.imported and _PSEUDONYM.fullmatch(person.name)
        wanted = chain([int(released[1])] if released else [], count(place))
        ids[next(number for number in wanted if number not in ids)] = person.responder_id if person else ""
    return {who: f"Annotator {number}" for number, who in sorted(ids.items()) if who}


class Roster:
    """Lists run parallel to `Answers.responders`. People go by pseudonyms unless `names` is true."""

    def __init__(self, answers: Answers, *, names: bool = False) -> None:
        responders = answers.responders
        self.is_model = np.array([each.kind == "model" for each in responders], dtype=bool)
        masks = pseudonyms(answers.snapshot)
        place = {each.responder_id: who for who, each in enumerate(responders)}
        self.people = [place[each] for each in masks if each in place]
        hidden = [masks.get(each.responder_id, each.name) for each in responders]
        self.labels = _labels_of(responders, None if names else hidden)

        rows, weights = ModelRows(answers), SubsetWeights.of(answers)

        def rank(who: int) -> tuple[float, str]:
            answered, earned = rows.by_item(who)
            weight = weights.of_items(answered).values
            return -float(np.average(earned.score, weights=weight)) if answered.any() else 1, self.labels[who]

        listed = [who for who, each in enumerate(responders) if each.is_listed_model]
        self.models: list[int] = sorted(listed, key=rank)
        """The most accurate first, without their rotations and repeats."""
