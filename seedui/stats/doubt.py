"""Which choice is really right, given who chose what: a latent-class model, fitted by EM.

An item has a true choice, a level of difficulty, and a lure: a wrong choice that draws more than its share.
A responder guesses at their own rate, and otherwise is right with probability `expit(ability - level)`.
An item's level depends on its image. Models meet it at a level of their own, which they all share, and often
with a lure of their own. That is why models that agree count for less than as many people.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]

WRONG_KEYS = 0.05
"""The share of wrong keys, assumed and not fitted: answers can't tell it from the share of cruel items."""

_LEVELS = np.linspace(-6, 6, 11)
_IMAGE_LEVELS = np.array([-1.4, 0, 1.4])
_IMAGE_SHARES = np.array([1, 4, 1]) / 6
_ROUNDS = 30

# Where the fit starts, and what it keeps to where answers are few. A weight is in answers or items.
_ABILITY, _ABILITY_SD = 1.6, 0.7
_GUESSING, _GUESSING_WEIGHT = 0.1, 4
_PEOPLE_LURE, _MODEL_LURE, _LURE_WEIGHT = 0.4, 0.8, 20
_SAME_LURE = 0.5
_QUESTION_SD, _MODEL_SD, _LEVEL_WEIGHT = 0.9, 2.0, 30


@dataclass(frozen=True)
class Beliefs:
    truth: list[Floats]
    """For each item, the probability that each choice is the right one."""
    reliability: Floats
    """For each responder, the fitted chance of being right on an item of middling difficulty."""


def _bell(centres: Floats, sd: float) -> Floats:
    return _shares(np.exp(-0.5 * ((_LEVELS - centres[:, None]) / sd) ** 2))


def _shares(rows: Floats) -> Floats:
    return rows / rows.sum(axis=1, keepdims=True)


class _Groups:
    """Sums rows by their group."""

    def __init__(self, group: Ints, count: int) -> None:
        from scipy.sparse import csr_array

        self.of = group
        self._matrix = csr_array((np.ones(len(group)), (group, np.arange(len(group)))), (count, len(group)))

    def sum(self, rows: Floats) -> Floats:
        return self._matrix @ rows


class _Cases:
    """Every (true choice, lure) of every item, a row each. A slot is one choice of one item."""

    def __init__(self, sizes: Ints) -> None:
        self.sizes = sizes
        self.first_slot = np.cumsum(sizes) - sizes
        self.slot_item = np.repeat(np.arange(len(sizes)), sizes)
        pairs = sizes * (sizes - 1)
        self.first_case = np.cumsum(pairs) - pairs
        item = np.repeat(np.arange(len(sizes)), pairs)
        self.rivals = (sizes[item] - 1)[:, None]
        true, other = np.divmod(np.arange(len(item)) - self.first_case[item], sizes[item] - 1)
        self.item = _Groups(item, len(sizes))
        self.true = _Groups(self.first_slot[item] + true, len(self.slot_item))
        self.lure = _Groups(self.first_slot[item] + other + (other >= true), len(self.slot_item))

    def either_lure(self, rows: Floats) -> Floats:
        """From one side's lure to the other's, which is the same one or is drawn afresh."""
        return _SAME_LURE * rows + (1 - _SAME_LURE) * self.true.sum(rows)[self.true.of] / self.rivals


class _Side:
    """The people or the models. A column is one responder on the items with one number of choices."""

    def __init__(self, cases: _Cases, slots: Ints, responders: Ints, count: int, lure: float) -> None:
        from scipy.sparse import csr_array

        self.cases = cases
        sizes, base = cases.sizes[cases.slot_item[slots]], cases.sizes.max() + 1
        columns, column = np.unique(responders * base + sizes, return_inverse=True)
        self.who = _Groups(columns // base, count)
        self.size = (columns % base)[:, None]
        ones = np.ones(len(slots))
        self.by_slot = csr_array((ones, (slots, column)), (len(cases.slot_item), len(columns)))
        self.by_item = csr_array((ones, (cases.slot_item[slots], column)), (len(cases.sizes), len(columns)))
        self.answers = np.bincount(responders, minlength=count)
        self.ability = np.full(count, _ABILITY)
        self.guessing = np.full(count, _GUESSING)
        self.usual_lure = lure
        self.lure = np.full(len(_LEVELS), lure)

    def _chances(self) -> tuple[Floats, Floats, Floats, Floats, Floats]:
        """By column and level: skill, then the ways to pick a choice (guess, know, be lured, slip)."""
        skill = 1 / (1 + np.exp(_LEVELS - self.ability[self.who.of, None]))
        guessing = self.guessing[self.who.of, None]
        errs = (1 - guessing) * (1 - skill)
        slip = errs * (1 - self.lure) / (self.size - 1)
        return skill, guessing / self.size, (1 - guessing) * skill, errs * self.lure, slip

    def likelihood(self) -> Floats:
        """By case and level, up to a factor for each item."""
        cases = self.cases
        _, guess, know, lured, slip = self._chances()
        other = np.log(guess + slip)
        logs = (
            (self.by_item @ other)[cases.item.of]
            + (self.by_slot @ (np.log(guess + know) - other))[cases.true.of]
            + (self.by_slot @ (np.log(guess + slip + lured) - other))[cases.lure.of]
        )
        top = np.maximum.reduceat(logs.max(axis=1), cases.first_case)
        # The floor keeps the two sides' product above zero where they flatly disagree.
        return np.exp(np.maximum(logs - top[cases.item.of, None], -300))

    def learn(self, posterior: Floats) -> None:
        cases = self.cases
        skill, guess, know, lured, slip = self._chances()
        on_true = self.by_slot.T @ cases.true.sum(posterior)
        on_lure = self.by_slot.T @ cases.lure.sum(posterior)
        elsewhere = self.by_item.T @ cases.item.sum(posterior) - on_true - on_lure
        knew = on_true * know / (guess + know)
        fell = on_lure * lured / (guess + slip + lured)
        erred = fell + on_lure * slip / (guess + slip + lured) + elsewhere * slip / (guess + slip)
        tried = knew + erred

        def each(rows: Floats) -> Floats:
            return self.who.sum(rows.sum(axis=1))

        efforts = each(tried)
        self.guessing = _towards(_GUESSING, _GUESSING_WEIGHT, self.answers - efforts, self.answers)
        self.lure = _towards(self.usual_lure, _LURE_WEIGHT, fell.sum(axis=0), erred.sum(axis=0))
        voice = efforts / (efforts + 10)
        typical = (voice @ self.ability + _ABILITY) / (voice.sum() + 1)
        slope = each(knew - tried * skill) - (self.ability - typical) / _ABILITY_SD**2
        curve = each(tried * skill * (1 - skill)) + 1 / _ABILITY_SD**2
        self.ability += np.clip(slope / curve, -1, 1)

    def reliability(self) -> Floats:
        return self.guessing / self.cases.sizes.mean() + (1 - self.guessing) / (1 + np.exp(-self.ability))


def _towards(usual: ArrayLike, weight: float, count: Floats, total: Floats | Ints) -> Floats:
    return (count + weight * np.asarray(usual)) / (total + weight)


def _relearn(usual: Floats, counts: Floats) -> Floats:
    return _towards(usual, _LEVEL_WEIGHT, counts, counts.sum(axis=1, keepdims=True))


def weigh_answers(
    *,
    sizes: ArrayLike,
    keys: ArrayLike,
    images: ArrayLike,
    is_model: ArrayLike,
    items: ArrayLike,
    responders: ArrayLike,
    choices: ArrayLike,
) -> Beliefs:
    """Fit the model. Everything is numbered from 0.

    `sizes` (2 or more choices), `keys` and `images` have an entry for each item, `is_model` for each
    responder, and `items`, `responders` and `choices` for each answer.
    """
    size, key, item, who, choice = (np.asarray(a, np.intp) for a in (sizes, keys, items, responders, choices))
    model = np.asarray(is_model, bool)
    if not len(size):
        return Beliefs([], np.full(len(model), 1 / (1 + np.exp(-_ABILITY))))
    cases = _Cases(size)
    names, image_of = np.unique(np.asarray(images), return_inverse=True)
    image = _Groups(image_of, len(names))
    slots = cases.first_slot[item] + choice
    people, models = (
        _Side(cases, slots[theirs], who[theirs], len(model), lure)
        for theirs, lure in ((~model[who], _PEOPLE_LURE), (model[who], _MODEL_LURE))
    )
    keyed = (cases.true.of == (cases.first_slot + key)[cases.item.of])[:, None]
    prior = np.where(keyed, 1 - WRONG_KEYS, WRONG_KEYS / cases.rivals) / cases.rivals
    image_to_item = usual_image_to_item = _bell(_IMAGE_LEVELS, _QUESTION_SD)
    item_to_models = usual_item_to_models = _bell(_LEVELS, _MODEL_SD)

    for _ in range(_ROUNDS):
        # Up from the answers to the images.
        by_people, by_models = prior * people.likelihood(), models.likelihood()
        from_models = cases.either_lure(by_models)
        joint = by_people * (from_models @ item_to_models.T)
        by_level = cases.item.sum(joint)
        by_image_level = by_level @ image_to_item.T
        logs = image.sum(np.log(by_image_level))
        image_level = _shares(_IMAGE_SHARES * np.exp(logs - logs.max(axis=1, keepdims=True)))
        # Down again: what an item's siblings say of its level, scaled so that its posterior sums to 1.
        from_siblings = image_level[image.of] / by_image_level
        level = (from_siblings @ image_to_item)[cases.item.of]
        posterior, from_people = joint * level, by_people * level

        people.learn(posterior)
        models.learn(by_models * cases.either_lure(from_people @ item_to_models))
        image_to_item = _relearn(usual_image_to_item, image_to_item * (from_siblings.T @ by_level))
        item_to_models = _relearn(usual_item_to_models, item_to_models * (from_people.T @ from_models))

    truth = np.split(cases.true.sum(posterior.sum(axis=1)), cases.first_slot[1:])
    return Beliefs(truth, np.where(model, models.reliability(), people.reliability()))
