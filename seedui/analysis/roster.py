"""What each responder is called in a report or a release."""

from collections.abc import Sequence

import numpy as np

from seedui.analysis.answers import Answers
from seedui.analysis.baseline import Split
from seedui.analysis.model_scores import ModelRows
from seedui.store import Responder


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


class Roster:
    """Lists run parallel to `Answers.responders`. People go by pseudonyms unless `names` is true."""

    def __init__(self, answers: Answers, *, names: bool = False) -> None:
        responders = answers.responders
        self.is_model = np.array([each.kind == "model" for each in responders], dtype=bool)
        self.people: list[int] = np.flatnonzero(~self.is_model).tolist()
        self.pseudonyms = {who: f"Annotator {n}" for n, who in enumerate(self.people, 1)}
        hidden = [self.pseudonyms.get(who, each.name) for who, each in enumerate(responders)]
        self.labels = _labels_of(responders, None if names else hidden)

        rows, whole = ModelRows(answers), Split.whole(answers)

        def rank(who: int) -> tuple[float, str]:
            accuracy = rows.tallies(who, whole)[0].ours.accuracy
            return 1 if accuracy is None else -accuracy, self.labels[who]

        listed = [who for who, each in enumerate(responders) if each.is_listed_model]
        self.models: list[int] = sorted(listed, key=rank)
        """The most accurate first, without their rotations and repeats."""
