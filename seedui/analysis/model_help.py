"""Signs that a person had a model's help. They are for the owner to weigh, and change nothing that counts."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from operator import attrgetter

import numpy as np

from seedui.analysis.answers import Answers
from seedui.analysis.baseline import Baseline, baseline
from seedui.analysis.roster import Roster
from seedui.stats.shared_mistakes import LEVEL, NO_MISTAKE, shared_mistakes
from seedui.study.counting import Category
from seedui.wording import count

PAGE_SIGNS = {"pasted": "pasted", "copied": "copied the question", "scripted": "a scripted browser"}


@dataclass(frozen=True)
class ModelMatch:
    """The stored model whose wrong answers a person shares most."""

    model: str
    p_value: float
    """Adjusted for the number of models."""
    flagged: bool
    mistakes: int
    """That model's, on the person's items."""
    shared: int
    expected: float


@dataclass(frozen=True)
class HelpSigns:
    model_match: ModelMatch | None = None
    page_signs: Mapping[str, int] | None = None
    """On how many answers a watched page saw each. None where it saw nothing."""

    @property
    def flagged(self) -> bool:
        return bool(self.model_match and self.model_match.flagged)

    @property
    def seen_by_page(self) -> str:
        signs = (self.page_signs or {}).items()
        return ", ".join(f"{PAGE_SIGNS[sign]} ({count(times, 'answer')})" for sign, times in signs)

    @property
    def notes(self) -> list[str]:
        notes = [f"the page saw: {self.seen_by_page}"] if self.page_signs else []
        if (match := self.model_match) and match.flagged:
            notes.insert(
                0,
                f"possible model help: gave {match.shared} of the {count(match.mistakes, 'wrong answer')} of "
                f"{match.model}, where {match.expected:.1f} would be usual",
            )
        return notes


@dataclass(frozen=True)
class ModelHelp:
    """Among the headline's annotators."""

    tested: int
    flagged: int
    human_without: Baseline | None
    """The headline without the flagged. None where that is nobody, or everybody."""


def help_signs(answers: Answers, roster: Roster) -> list[HelpSigns]:
    """Parallel to `Answers.responders`."""
    matches, seen = _matches(answers, roster), _page_signs(answers)
    return [HelpSigns(matches.get(who), seen.get(who)) for who in range(len(answers.responders))]


def model_help(answers: Answers, signs: list[HelpSigns]) -> ModelHelp | None:
    """None where none of them could be tested."""
    rows = answers.of(Category.HEADLINE)
    people = np.bincount(answers.who[rows], minlength=len(signs)) > 0
    tested = people & np.array([each.model_match is not None for each in signs], dtype=bool)
    if not tested.any():
        return None
    flagged = people & np.array([each.flagged for each in signs], dtype=bool)
    rest = (
        baseline(answers, rows & ~flagged[answers.who], simulated=answers.simulated)
        if flagged.any()
        else None
    )
    return ModelHelp(int(tested.sum()), int(flagged.sum()), rest)


def _matches(answers: Answers, roster: Roster) -> dict[int, ModelMatch]:
    usable = answers.plain & answers.has_answer
    counting = answers.of(Category.HEADLINE, Category.OTHER_ARM) & usable
    rows = counting | answers.of(Category.EXCLUDED) & usable
    if not (roster.models and counting.any()):
        return {}
    size, mistake = len(answers.responders), np.where(answers.wrong, answers.vote, NO_MISTAKE)
    place, by_model = np.zeros(size, dtype=int), answers.of(Category.MODEL) & usable
    place[roster.models] = range(len(roster.models))
    models = np.full((len(roster.models), len(answers.items)), NO_MISTAKE)
    models[place[answers.who[by_model]], answers.item[by_model]] = mistake[by_model]
    trusted = np.bincount(answers.who[counting], minlength=size) > 0
    found = shared_mistakes(answers.who[rows], answers.item[rows], mistake[rows], models, trusted)
    return {
        who: ModelMatch(
            model=roster.labels[roster.models[found.model[who]]],
            p_value=float(found.p_value[who]),
            flagged=bool(found.p_value[who] < LEVEL),
            mistakes=int(found.mistakes[who]),
            shared=int(found.shared[who]),
            expected=float(found.expected[who]),
        )
        for who in np.flatnonzero(found.mistakes).tolist()
    }


def _page_signs(answers: Answers) -> dict[int, dict[str, int]]:
    found: dict[int, Counter[str]] = defaultdict(Counter)
    if any(map(attrgetter("page_signs"), answers.responses)):
        for who, response in zip(answers.who.tolist(), answers.responses, strict=True):
            for sign in response.page_signs.split():
                if sign in PAGE_SIGNS:
                    found[who][sign] += 1
    return {who: dict(sorted(signs.items())) for who, signs in found.items()}
