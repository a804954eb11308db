"""Which item each sample of a run answers. An id alone is not believed where the file has the text."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from seedui.errors import SeeduiError
from seedui.importers.batch import OtherDataset
from seedui.importers.harness.agreement import (
    QUESTION,
    comparable,
    difference,
    has_other_key,
    holds,
    question_of,
)
from seedui.importers.harness.run import HarnessRun, Sample, image_digest
from seedui.items import Dataset, Item, plain_text

_WORD = re.compile("[a-z0-9]+|[\u2e80-\uffff]")

# With no text to go by: corrected keys are few, while another dataset's differ three times in four.
_MOST_OTHER_KEYS = 0.25

Pairs = list[tuple[Sample, Item | None]]


@dataclass(frozen=True)
class Matched:
    pairs: Pairs
    """Each sample with its item, or with None where the dataset is a part of the one that was run."""
    note: str = ""
    """How they were matched, unless by both id and text."""
    unsure: Sequence[Sample] = ()
    """Those that have no item because they fit several."""

    @property
    def found(self) -> int:
        return sum(item is not None for _, item in self.pairs)


def match(run: HarnessRun, dataset: Dataset) -> Matched:
    return _Matcher(run, dataset).match()


def other_keys(pairs: Pairs) -> Sequence[Item]:
    return list(
        {item.question_id: item for sample, item in pairs if item and has_other_key(sample, item)}.values()
    )


class _Matcher:
    """One way must fit the whole run: ids, else rows' numbers, else the text alone."""

    def __init__(self, run: HarnessRun, dataset: Dataset) -> None:
        self._run, self._dataset = run, dataset
        self._has_text = all(sample.question or sample.prompt for sample in run.samples)
        self._asked = Counter(item.question for item in dataset)
        self._questions_differ = len(self._asked) > 1 or len(dataset) == 1

    def match(self) -> Matched:
        tried = self._by_numbers()
        fitting = [each for each in tried if not self._first_difference(each)]
        best = max(fitting, key=lambda each: (self._keys_allow(each), each.found), default=Matched([]))
        if best.found == len(self._run.samples) and self._keys_allow(best):
            return best
        nearest = max(tried, key=self._agreeing)
        is_part = best.found >= max(1, self._agreeing(nearest))
        if not (is_part and self._keys_allow(best)) and (by_text := self._by_text()):
            # Numbers that fit as many rows as the text does are right, and the row that differs is wrong.
            is_row_wrong = self._first_difference(nearest) and self._agreeing(nearest) >= by_text.found
            if not (is_row_wrong and self._keys_allow(nearest)):
                return by_text
        if not is_part:
            raise self._refusal(nearest)
        for sample, item in best.pairs:
            if not item and not (self._has_text and (sample.question_id or sample.position)):
                raise _mismatch(sample, self._dataset)
        # The numbers of a few shuffled rows may fit by chance.
        could_be_whole = len({each.identity for each in self._run.samples}) <= len(self._dataset)
        if could_be_whole and (by_text := self._by_text()) and by_text.found == len(self._run.samples):
            return by_text
        if not self._keys_allow(best):
            evidence = f"{len(other_keys(best.pairs)):,} of its {best.found:,} keys differ"
            raise _other_dataset(self._run, self._dataset, evidence)
        return best

    def _by_numbers(self) -> list[Matched]:
        dataset, samples = self._dataset, self._run.samples

        def by_id(sample: Sample) -> Item | None:
            return dataset.by_id.get(sample.question_id.strip()) or dataset.by_id.get(sample.copy_of)

        def by_row(sample: Sample, start: int) -> Item | None:
            if not sample.position:
                return by_id(sample)
            row = int(sample.position) - start if re.fullmatch(r"[0-9]{1,9}", sample.position) else -1
            return dataset[row] if 0 <= row < len(dataset) else None

        def matched(find: Callable[[Sample], Item | None], note: str) -> Matched:
            return Matched([(sample, find(sample)) for sample in samples], note)

        alone = (
            "" if self._has_text else "the file has no question text, so its rows were matched by id alone."
        )
        ways = [matched(by_id, alone)]
        if any(sample.other_id for sample in samples):
            ways.append(matched(lambda sample: dataset.by_id.get(sample.other_id), alone))
        # A dataset's ids may skip a number, and a harness may count rows instead.
        if self._has_text and any(sample.position for sample in samples):
            note = "its rows are numbered by position, so they were matched by that and by their text."
            ways += [matched(partial(by_row, start=start), note) for start in (0, 1)]
        return ways

    def _by_text(self) -> Matched | None:
        if not self._has_text:
            return None
        samples = self._run.samples
        search = _TextSearch(self._dataset, questions_differ=self._questions_differ)
        pairs, unsure = search.match(samples)
        matched = Matched(
            pairs, "its rows lack the dataset's ids, so they were matched by their text.", unsure
        )
        # Benchmarks borrow from each other, so a few shared questions do not make this the same one.
        is_most = 2 * matched.found >= min(len(samples) - len(matched.unsure), len(self._dataset))
        return matched if matched.found and is_most and _keys_agree(matched) else None

    def _keys_allow(self, matched: Matched) -> bool:
        """The keys are asked only where the text does not tell the items apart."""
        told = sum(self._asked[item.question] == 1 for _, item in matched.pairs if item)
        return bool(matched.found) and ((self._has_text and 2 * told > matched.found) or _keys_agree(matched))

    def _difference(self, sample: Sample, item: Item) -> str:
        return difference(sample, item, questions_differ=self._questions_differ)

    def _first_difference(self, matched: Matched) -> tuple[Sample, Item] | None:
        differing = (
            (sample, item) for sample, item in matched.pairs if item and self._difference(sample, item)
        )
        return next(differing, None)

    def _agreeing(self, matched: Matched) -> int:
        return sum(
            item is not None and self._difference(sample, item) != QUESTION for sample, item in matched.pairs
        )

    def _refusal(self, nearest: Matched) -> SeeduiError:
        run, dataset = self._run, self._dataset
        if differing := self._first_difference(nearest):
            sample, item = differing
            if self._agreeing(nearest):
                cause = self._difference(sample, item)
                where = f'item "{item.question_id}" in "{dataset.name}"'
                return _mismatch(sample, dataset, f"{cause} is not that of {where}")
            theirs = f'"{_short(sample.question)}"' if sample.question else "something else"
            evidence = f'its item "{item.question_id}" asks {theirs}, not "{_short(item.question)}"'
        elif nearest.found:
            evidence = f"{len(other_keys(nearest.pairs)):,} of its {nearest.found:,} keys differ"
        elif first := run.samples[0].question_id:
            evidence = f'none of its ids, such as "{_short(first)}", is here'
        else:
            evidence = "its rows have no question_id, and their text does not single out items here"
        return _other_dataset(run, dataset, evidence)


class _TextSearch:
    """Finds the items of samples whose ids and row numbers are not the dataset's."""

    def __init__(self, dataset: Dataset, *, questions_differ: bool) -> None:
        self._questions_differ = questions_differ
        self._by_text: dict[tuple[object, ...], list[Item]] = {}
        self._digests: dict[str, frozenset[str]] = {}
        # Each item is filed under its rarest word, so that a row is held against few of them.
        words = [set(_WORD.findall(question_of(item))) if questions_differ else set() for item in dataset]
        counts = Counter(word for own in words for word in own)
        self._by_word: dict[str, list[Item]] = defaultdict(list)
        for item, own in zip(dataset, words, strict=True):
            self._by_word[min(sorted(own), key=counts.__getitem__, default="")].append(item)

    def match(self, samples: Sequence[Sample]) -> tuple[Pairs, list[Sample]]:
        """Each sample with its item or None, and those that have none because the fit is a tie."""
        unsure = []
        rivals: dict[Item, list[Sample]] = defaultdict(list)
        for sample in samples:
            if len(items := self._best(sample)) == 1:
                rivals[items[0]].append(sample)
            elif items:
                unsure.append(sample)
        found: dict[object, Item] = {}
        # Where the dataset is a part of the one that was run, other rows may have an item's text too.
        for item, rows in rivals.items():
            for test in self._tests:
                if len({row.identity for row in rows}) > 1:
                    rows = [row for row in rows if test(row, item)] or rows
            if len({row.identity for row in rows}) == 1:
                found[rows[0].identity] = item
            else:
                unsure += rows
        return [(sample, found.get(sample.identity)) for sample in samples], unsure

    @property
    def _tests(self) -> tuple[Callable[[Sample, Item], bool], ...]:
        return _has_context, _has_key, self._has_images

    def _best(self, sample: Sample) -> list[Item]:
        text = (sample.question, sample.prompt, sample.copy_of, *sample.choices.values())
        if text not in self._by_text:
            self._by_text[text] = self._with_text(sample)
        items = self._by_text[text]
        for test in self._tests:
            if len(items) > 1:
                items = [item for item in items if test(sample, item)] or items
        return items

    def _with_text(self, sample: Sample) -> list[Item]:
        words = {"", *_WORD.findall(comparable(f"{sample.question} {sample.prompt}"))}
        near = (item for word in words for item in self._by_word.get(word, ()))
        items = [
            item for item in near if not difference(sample, item, questions_differ=self._questions_differ)
        ]
        # A short question may be a part of the one that was asked.
        longest = max((len(question_of(item)) for item in items), default=0)
        return [item for item in items if len(question_of(item)) == longest]

    def _has_images(self, sample: Sample, item: Item) -> bool:
        if not sample.images:
            return False
        if item.question_id not in self._digests:
            self._digests[item.question_id] = frozenset(
                image_digest(each.read().data) for each in item.images
            )
        return sample.images == self._digests[item.question_id]


def _has_context(sample: Sample, item: Item) -> bool:
    return bool(item.context) and holds(sample.prompt, item.context)


def _has_key(sample: Sample, item: Item) -> bool:
    return not has_other_key(sample, item)


def _keys_agree(matched: Matched) -> bool:
    return len(other_keys(matched.pairs)) <= max(1, _MOST_OTHER_KEYS * matched.found)


def _other_dataset(run: HarnessRun, dataset: Dataset, evidence: str) -> OtherDataset:
    task = f'"{run.origin.task}"' if run.origin.task else "another dataset"
    return OtherDataset(
        f"{run.file} holds {run.origin.harness} results for {task}, and the open dataset is "
        f'"{dataset.name}": {evidence}. Name the dataset that was run with --data.'
    )


def _mismatch(sample: Sample, dataset: Dataset, cause: str = "") -> SeeduiError:
    if not cause and sample.question_id:
        cause = f'the dataset "{dataset.name}" has no question_id "{_short(sample.question_id)}"'
    return SeeduiError(
        f"{sample.place}: {cause or 'it has no question_id'}. "
        "Name the dataset that was run with --data, or remove the row."
    )


def _short(text: str) -> str:
    text = plain_text(text)
    return text if len(text) <= 70 else f"{text[:69]}…"
