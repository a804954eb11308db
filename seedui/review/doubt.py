"""Items in order of doubt about their key, each with its evidence."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import median
from typing import NamedTuple

from seedui.analysis.answers import Answers
from seedui.analysis.figures import Figures
from seedui.analysis.keys import current_rulings
from seedui.items import Item
from seedui.review.signs import Defect, WeightedFlag, defects_by_item, flags_by_item
from seedui.scoring import is_right, scorer_of
from seedui.stats.clusters import codes
from seedui.stats.doubt import WRONG_KEYS, weigh_answers
from seedui.store import Responder, Response, Snapshot
from seedui.study.counting import Category, is_evidence
from seedui.wording import count

TRAP_OR_WRONG_KEY = (
    "Answers can't tell a wrong key from a trap, a question that fools most who try it. Only the image can."
)
_RIVALS = 9
"""One for each digit key."""


class Vote(NamedTuple):
    responder: Responder
    response: Response
    reliability: float


@dataclass(frozen=True)
class Doubt:
    item: Item
    doubt: float
    """The chance that the key is wrong, as far as the audit's assumptions hold."""
    trap: float
    """The chance that the key is right although the item leads most responders to another choice."""
    may_be_trap: bool
    """The answers point away from the key, which a trap would explain too."""
    suggested_key: str
    """The best rival where the answers speak for it, and else the key itself."""
    votes: Sequence[Vote]
    flags: Sequence[WeightedFlag]
    defects: Sequence[Defect]

    def tally(self, kind: str) -> dict[str, int]:
        """How many responders of this kind chose each letter, the most chosen first."""
        letters = sorted(str(vote.response.choice) for vote in self.votes if vote.responder.kind == kind)
        return dict(Counter(letters).most_common())

    @property
    def has_evidence(self) -> bool:
        return bool(self.votes or self.flags or self.defects)

    @property
    def is_disputed(self) -> bool:
        return bool(self.suggested_key != self.item.key or self.flags or self.defects)


@dataclass(frozen=True)
class TypedKey:
    item: Item
    rivals: Sequence[tuple[str, int]]
    """The commonest answers that the dataset's key does not pass, each with how often it was given."""
    flags: Sequence[tuple[str, str]]
    """Each one's label and comment."""

    @property
    def against(self) -> int:
        return self.rivals[0][1] if self.rivals else 0


@dataclass(frozen=True)
class Audit:
    doubts: Sequence[Doubt]
    """Every item with choices, the most doubtful first."""
    notes: Sequence[str]
    """What the ranking rests on, and how far to trust it."""
    typed: Sequence[TypedKey]
    """The other items. Doubt needs a fixed set of choices, so they have none."""


class _Fit(NamedTuple):
    """What the answers say of one key."""

    rivals: Mapping[str, float]
    """The probability of each other choice."""
    wrong: float
    trap: float

    @property
    def against(self) -> float:
        """The chance that the answers of very many people would point away from the key."""
        return self.wrong + self.trap


_UNANSWERED = _Fit({}, WRONG_KEYS, 0)


def audit(figures: Figures) -> Audit:
    answers, snapshot = figures.answers, figures.snapshot
    responses = _evidence(answers)
    fits, reliability = _weigh(snapshot, responses)
    votes = defaultdict(list)
    for response in responses:
        who = response.responder_id
        votes[response.fingerprint].append(Vote(snapshot.responders[who], response, reliability.get(who, 0)))
    flags, defects = flags_by_item(answers, reliability), defects_by_item(snapshot.dataset)

    doubts = []
    for item in (item for item in snapshot.dataset if item.is_single_choice):
        at = item.fingerprint
        fit = fits.get(at, _UNANSWERED)
        may_be_trap = fit.against > 0.5
        best = max(fit.rivals, key=fit.rivals.__getitem__, default=item.key)
        chosen = any(vote.response.choice in item.twins(best) for vote in votes[at])
        suggested = best if chosen and (may_be_trap or fit.rivals.get(best, 0) > WRONG_KEYS) else item.key
        signs: list[WeightedFlag | Defect] = [*flags.get(at, ()), *defects[at]]
        spared = math.prod(1 - sign.strength for sign in signs)
        doubt, trap = 1 - (1 - fit.wrong) * spared, fit.trap * spared
        doubts.append(
            Doubt(item, doubt, trap, may_be_trap, suggested, votes[at], flags.get(at, ()), defects[at])
        )
    doubts.sort(key=lambda each: -round(each.doubt, 12))
    notes = _notes(doubts, any_answers=bool(responses)) if doubts else []
    return Audit(doubts, notes, _typed_keys(snapshot, votes, flags))


def _typed_keys(
    snapshot: Snapshot, votes: Mapping[str, Sequence[Vote]], flags: Mapping[str, Sequence[WeightedFlag]]
) -> list[TypedKey]:
    found = []
    for item in (item for item in snapshot.dataset if not item.is_single_choice):
        scorer, at = scorer_of(item), item.fingerprint
        given = (vote.response.text for vote in votes.get(at, ()))
        # Sorted, since the order of arrival would tell people from models.
        texts = sorted(scorer.short_answer(item, text) for text in given if text and not is_right(item, text))
        spelling = {scorer.canonical(item, text): text for text in texts}
        rivals = Counter(spelling[scorer.canonical(item, text)] for text in texts).most_common(_RIVALS)
        found.append(TypedKey(item, rivals, [(flag.label, flag.comment) for flag in flags.get(at, ())]))
    return sorted(found, key=lambda each: (-len(each.flags), -each.against))


def uncertainty(figures: Figures) -> dict[str, float]:
    """By fingerprint: how open it still is whether the answers are against the key. 0 once it is ruled on.

    Doubt itself would not do: that of a trap stays middling however many answer it.
    """
    snapshot = figures.snapshot
    fits, _ = _weigh(snapshot, _evidence(figures.answers))
    ruled = current_rulings(snapshot, snapshot.dataset)
    against = {at: fits.get(at, _UNANSWERED).against for at in snapshot.dataset.by_fingerprint}
    return {at: 0 if at in ruled else chance * (1 - chance) for at, chance in against.items()}


def _evidence(answers: Answers) -> list[Response]:
    """Counted answers, the second round's, and those that only a full quota kept from counting.

    An answer with no image, a clock or a hint says little about a key.
    """
    if not answers.kept.all():
        # A dropped item keeps its votes, so that the owner can think again.
        answers = Answers(replace(answers.snapshot, original_keys=True))
    snapshot = answers.snapshot
    apart = Category.OTHER_ARM, Category.INFORMAL, Category.SURPLUS, Category.FOLLOW_UP
    rows = answers.of(Category.HEADLINE, Category.MODEL, *apart) & answers.plain
    first: dict[tuple[str, str], Response] = {}
    for response in answers.select(rows & answers.has_answer):
        responder = snapshot.responders[response.responder_id]
        scripted = responder.kind == "human" and responder.simulated and not answers.simulated
        if is_evidence(snapshot, response, snapshot.dataset.by_fingerprint) and not scripted:
            first.setdefault((response.responder_id, response.fingerprint), response)
    return list(first.values())


def _weigh(
    snapshot: Snapshot, responses: Sequence[Response]
) -> tuple[Mapping[str, _Fit], Mapping[str, float]]:
    """The fit of each answered item, and each responder's reliability."""
    answered = {response.fingerprint for response in responses}
    items, distinct, numbers = [], [], {}
    for item in snapshot.dataset:
        if item.is_single_choice and item.fingerprint in answered:
            # Choices that read the same are one choice.
            first = {letter: min(item.twins(letter)) for letter in item.letters}
            if len(letters := sorted(set(first.values()))) > 1:
                numbers[item.fingerprint] = {letter: letters.index(first[letter]) for letter in first}
                items.append(item)
                distinct.append(letters)
    place = {item.fingerprint: n for n, item in enumerate(items)}
    used = [response for response in responses if response.fingerprint in place]
    who = list(dict.fromkeys(response.responder_id for response in used))
    beliefs = weigh_answers(
        sizes=list(map(len, distinct)),
        keys=[numbers[item.fingerprint][item.key] for item in items],
        images=codes(snapshot.dataset.clusters[item.fingerprint] for item in items),
        is_model=[snapshot.responders[each].kind == "model" for each in who],
        items=[place[response.fingerprint] for response in used],
        responders=codes(response.responder_id for response in used),
        choices=[numbers[response.fingerprint][str(response.choice)] for response in used],
    )
    fits = {}
    for item, letters, truth, trap in zip(items, distinct, beliefs.truth, beliefs.trap.tolist(), strict=True):
        chances = zip(letters, truth.tolist(), strict=True)
        rivals = {letter: chance for letter, chance in chances if not is_right(item, letter)}
        fits[item.fingerprint] = _Fit(rivals, sum(rivals.values()), trap)
    return fits, dict(zip(who, beliefs.reliability.tolist(), strict=True))


def _notes(doubts: Sequence[Doubt], *, any_answers: bool) -> list[str]:
    responders = {vote.responder.responder_id: vote.responder for each in doubts for vote in each.votes}
    if not responders:
        lack = "No item with choices has an answer" if any_answers else "Nobody has answered"
        return [
            f"{lack} yet, so only flags and defects in the items' text can raise doubt. "
            "Collect answers, run `seedui eval`, or import a model's results."
        ]
    kinds = Counter(responder.kind for responder in responders.values())
    people = [sum(vote.responder.kind == "human" for vote in each.votes) for each in doubts if each.votes]
    notes = [
        f"From {count(kinds['human'], 'person', 'people')} and {count(kinds['model'], 'model')}, "
        f"on {len(people):,} of {len(doubts):,} items."
    ]
    if any(each.simulated for each in responders.values()):
        notes.append("It rests on simulated answers, which say nothing about the real keys.")
    if not kinds["human"]:
        notes.append(
            "The evidence is weak: it comes from models alone. Models share their mistakes, so most of the "
            "items at the top will be hard for them and rightly keyed."
        )
    elif median(people) < 3:
        notes.append(
            "The evidence is weak: fewer than three people answered most of these items, so expect many "
            "false alarms."
        )
    return notes
