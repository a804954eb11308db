"""Which answers count, and in which arm. Every figure, release and audit takes that from here."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import compress
from operator import attrgetter
from typing import Any, get_args

import numpy as np
from pydantic import ValidationError

from seedui.analysis.earned import Earned
from seedui.items import Item
from seedui.scoring import scorer_of
from seedui.stats.clusters import codes, pairs, renumbered
from seedui.store import Responder, Response, Snapshot, Status
from seedui.store.marks import ORIGINAL_KEYS
from seedui.study.assignment.arms import group_counts, group_of
from seedui.study.assignment.sampling import study_items
from seedui.study.counting import ACCOUNTS, COUNTED, Category, in_study, set_apart
from seedui.study.settings import StudySettings

NO_ARM = "(no arm)"
SEVERAL_ARMS = "(several arms)"
"""For an imported person whose rows name more than one."""


def arm_of(person: Responder, plan: StudySettings | None) -> str:
    return person.details.arm or (plan.headline_arm if plan else "")


def arm_order(people: Sequence[Responder], plan: StudySettings | None, altered: Collection[str]) -> list[str]:
    """The headline first. `altered` names the arms in which some answer had a hint or ran out of time.

    Where no study file gives the order, the arm that an imported file marks as counted leads, then one
    whose answers and name say that it is plain, then those in no arm, and then the first to answer.
    """
    planned = ([each.name for each in plan.arms] or [""]) if plan else []
    counted = {each.details.arm for each in people if each.details.in_headline_arm}
    found = dict.fromkeys(arm_of(each, plan) for each in people)

    def rank(name: str) -> tuple[bool, ...]:
        unfit = name in altered or name == SEVERAL_ARMS
        return name not in counted, unfit, name.casefold() not in ("plain", "control"), bool(name)

    return [*planned, *sorted((name for name in found if name not in planned), key=rank)] or [""]


def is_plain(name: str, order: Sequence[str], plan: StudySettings | None) -> bool:
    """An arm whose conditions are not on record is taken as plain only if it is the headline."""
    planned = {each.name: each for each in plan.arms} if plan else {}
    return planned[name].is_plain if name in planned else name in ("", order[0])


def saw_no_image(model: Responder) -> bool:
    settings = model.details.settings
    return model.details.variant == "no image" or (
        isinstance(settings, dict) and settings.get("image") is False
    )


_CATEGORY_OF_PHASE = {
    "main": Category.HEADLINE,
    "practice": Category.PRACTICE,
    "check": Category.CHECK,
    "surplus": Category.SURPLUS,
    "follow_up": Category.FOLLOW_UP,
    "screening": Category.SCREENING,
}


def _earlier(keys: np.ndarray, among: np.ndarray) -> np.ndarray:
    """For each row of `among`, how many before it have the same key. 0 for the other rows."""
    rows = np.flatnonzero(among)
    rows = rows[np.argsort(keys[rows], kind="stable")]
    found = np.zeros(len(keys), dtype=np.int64)
    found[rows] = np.arange(len(rows)) - np.searchsorted(keys[rows], keys[rows])
    return found


class Answers:
    """The responses to the open dataset's items, oldest first, as columns of equal length.

    `who` indexes `responders`, `item` indexes `items`, and `score` is from 0 to 1, after rulings and
    verdicts. A reply that a judge has read has that answer. Select rows with `of(Category.HEADLINE)`. `arms`
    names the baseline's arms, the headline's first, and is `[""]` with none.
    """

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.items: Sequence[Item] = snapshot.dataset.items
        self._columns: dict[str, np.ndarray] = {}
        self._place = {item.fingerprint: n for n, item in enumerate(self.items)}
        self.marks = snapshot.marks
        self.kept = np.array([item.fingerprint not in self.marks.dropped for item in self.items], dtype=bool)
        """For each item, whether no ruling drops it."""
        known = [response for response in snapshot.responses if response.fingerprint in self._place]
        if self.marks.readings:
            items = snapshot.dataset.by_fingerprint
            known = [
                each.with_answer(items[each.fingerprint], self.marks.answer(each))
                if each.status == "unparsed"
                else each
                for each in known
            ]
        self.responses: Sequence[Response] = sorted(known, key=attrgetter("answered_at"))
        # In order of first answer, so that a release, once imported, adds up to the same last digit.
        present = dict.fromkeys(map(attrgetter("responder_id"), self.responses))
        self.responders: Sequence[Responder] = [snapshot.responders[each] for each in present]
        self.item = self._coded("fingerprint", self._place)
        self.who = self._coded("responder_id", {each: n for n, each in enumerate(present)})
        self.by_model = self._by(lambda each: each.kind == "model")
        # Many rows give the same answer to the same item, and each such answer is scored once.
        given = list(map(attrgetter("answer"), self.responses))
        texts = {each: n for n, each in enumerate(dict.fromkeys((None, *given)))}
        text = np.fromiter(map(texts.__getitem__, given), np.int64, len(given))
        found, self.distinct_of_row = renumbered(pairs(self.item, text))
        examples = np.zeros(len(found), dtype=np.int64)
        examples[self.distinct_of_row] = np.arange(len(given))
        self.distinct = [(self.items[self.item[row]], given[row]) for row in examples.tolist()]
        self.has_answer = text > 0
        marked = [self.marks.mark(item, answer) for item, answer in self.distinct]
        self.score = np.array([each.score for each in marked], dtype=float)[self.distinct_of_row]
        self.marked_by = np.array([each.by for each in marked], dtype=object)[self.distinct_of_row]
        self.ungraded = self.marked_by == "ungraded"
        self.wrong = (self.score < 1) & ~self.ungraded
        self.category, self.arms = self._sorted()

    def of(self, *categories: Category) -> np.ndarray:
        """True for each row with one of these categories."""
        return np.array([each in categories for each in Category])[self.category]

    @cached_property
    def counted(self) -> np.ndarray:
        return self.of(*COUNTED)

    @cached_property
    def elsewhere(self) -> Mapping[str, Category]:
        """By id, the stored responses that have no row here. A study's own checks are among them."""
        if len(self.responses) == len(self.snapshot.responses):
            return {}
        earlier = self.snapshot.dataset.earlier

        def category(response: Response) -> Category:
            if response.phase == "check":
                return Category.CHECK
            if response.fingerprint not in earlier:
                return Category.OTHER_ITEM
            return Category.RETRIED if response.status == "error" else Category.EARLIER_VERSION

        return {
            each.response_id: category(each)
            for each in self.snapshot.responses
            if each.fingerprint not in self._place
        }

    def totals(self, *, in_figure: bool) -> dict[str, int]:
        """How many stored responses have each word of `ACCOUNTS`."""
        numbers = np.bincount(self.category, minlength=len(Category))
        np.add.at(numbers, list(self.elsewhere.values()), 1)
        found: Counter[str] = Counter()
        for category, account in ACCOUNTS.items():
            if account.in_figure == in_figure:
                found[account.word] += int(numbers[category])
        return dict(found)

    @cached_property
    def personal(self) -> np.ndarray:
        """True for each row in a person's own figures: for someone in the baseline, just their part of it."""
        apart = Category.INFORMAL, Category.SIMULATED, Category.EXCLUDED, Category.EXCLUDED_OTHER
        rows = self.of(Category.HEADLINE, Category.OTHER_ARM, *apart)
        first = np.full(len(self.responders), max(Category))
        np.minimum.at(first, self.who[rows], self.category[rows])
        return rows & (self.category == first[self.who])

    @cached_property
    def simulated(self) -> bool:
        """Whether the headline is of simulated people. It never holds both kinds."""
        people = self.among(self.of(Category.HEADLINE, Category.OTHER_ARM, Category.EXCLUDED))
        return any(each.simulated for each in people)

    @cached_property
    def item_cluster(self) -> np.ndarray:
        """Each item's cluster, as a number. One entry per item, not per row."""
        return codes(self.snapshot.dataset.clusters[item.fingerprint] for item in self.items)

    @cached_property
    def subsets(self) -> tuple[list[str], np.ndarray]:
        """Their names, and each item's place among those."""
        labels = [item.subset for item in self.items]
        return list(dict.fromkeys(labels)), codes(labels)

    @cached_property
    def sample_sizes(self) -> Mapping[str, int]:
        """How many items of each subset the study asks about. Empty where that is not on record."""
        if self.local_study:
            return dict(sorted(Counter(item.subset for item in compress(self.items, self.sampled)).items()))
        found = [each.details.study_sample_sizes or {} for each in self.among(self.in_study)]
        return found[0] if found and all(each == found[0] for each in found) else {}

    @cached_property
    def cluster(self) -> np.ndarray:
        return self.item_cluster[self.item]

    @cached_property
    def fractional(self) -> np.ndarray:
        """For each item, whether it can earn part of a point."""
        return np.array([scorer_of(item).gives_fractions for item in self.items], dtype=bool)

    @cached_property
    def vote(self) -> np.ndarray:
        """A number for each row, the same for answers that their scorer takes as one."""
        votes = (answer and scorer_of(item).canonical(item, answer) for item, answer in self.distinct)
        return codes(votes)[self.distinct_of_row]

    @cached_property
    def read_by_judge(self) -> np.ndarray:
        """True for each row whose answer the rules did not find, and a judge did."""
        return self.has_answer & np.array([each.status == "unparsed" for each in self.responses], dtype=bool)

    @cached_property
    def earned(self) -> Earned:
        original = None
        if not self.marks.is_empty:
            marks = [ORIGINAL_KEYS.mark(item, answer) for item, answer in self.distinct]
            values = np.array([(each.score, each.by == "ungraded") for each in marks], dtype=float).reshape(
                -1, 2
            )
            score, is_open = values[self.distinct_of_row].T * (self.has_answer & ~self.read_by_judge)
            if (score != self.score)[self.kept[self.item]].any():
                original = Earned(score, is_open)
        return Earned(self.score, self.ungraded.astype(float), original)

    @cached_property
    def unsettled(self) -> np.ndarray:
        """True for each row whose answer the rule can't settle, whether or not it has a verdict."""
        found = [not self.marks.settles(item, answer) for item, answer in self.distinct]
        return np.array(found, dtype=bool)[self.distinct_of_row]

    @cached_property
    def local_study(self) -> str:
        """The name of the study that was run on this record and these items, if any."""
        study, dataset = self.snapshot.study, self.snapshot.dataset
        return study.subject if study and any(map(dataset.any_version, study.sample)) else ""

    @cached_property
    def sampled(self) -> np.ndarray:
        """For each item, whether the study that was run here asks it now."""
        study = self.snapshot.study
        sample = study_items(self.snapshot, self.snapshot.dataset, study).sample if study else ()
        found = np.zeros(len(self.items), dtype=bool)
        found[[self._place[item.fingerprint] for item in sample]] = True
        if study and self.snapshot.original_keys:
            # Dropped items count again, beside their spares.
            asked = {
                each.fingerprint
                for each in self.responses
                if each.study == study.subject and each.phase == "main"
            }
            back = (
                self.snapshot.dropped & {*study.sample, *asked} & self.snapshot.dataset.by_fingerprint.keys()
            )
            found[[self._place[each] for each in back]] = True
        return found

    def wanted(self, plan: StudySettings) -> np.ndarray:
        """For each item, how many answers the study that was run here seeks in each arm."""
        by_subset = {name: plan.answers_wanted(name) for name in self.snapshot.dataset.subsets}
        return self.sampled * np.array([by_subset[item.subset] for item in self.items], dtype=int)

    @cached_property
    def in_study(self) -> np.ndarray:
        """True for each row from the study that was run here or, with none, from an imported one."""
        studies = codes(map(attrgetter("study"), self.responses))
        # One row stands for all that have its responder and its study.
        kinds, kind = renumbered(pairs(self.who, studies))
        examples = np.zeros(len(kinds), dtype=int)
        examples[kind] = np.arange(len(kind))
        rows = [self.responses[n] for n in examples.tolist()]
        if (study := self.snapshot.study) and self.local_study:
            found = np.array([in_study(self.snapshot, study.subject, row) for row in rows], bool)[kind]
            found &= self.sampled[self.item] | ~self._by(lambda each: bool(each.details.imported))
        else:
            found = np.array([bool(row.study) for row in rows], bool)[kind]
        return found & self._by(lambda each: each.kind == "human")

    @cached_property
    def has_study(self) -> bool:
        return bool(self.local_study or self.in_study.any())

    @cached_property
    def settings(self) -> Mapping[str, Any] | None:
        """The study's settings. None with no study, or where an import brought none or several."""
        if self.local_study and self.snapshot.study:
            return self.snapshot.study.settings
        found = [each.details.study_settings for each in self.among(self.in_study)]
        return found[0] if found and all(each == found[0] for each in found) else None

    @cached_property
    def plan(self) -> StudySettings | None:
        """`settings`, where this release can read them."""
        if not isinstance(self.settings, Mapping):
            return None
        known = {name: value for name, value in self.settings.items() if name in StudySettings.model_fields}
        try:
            return StudySettings.model_validate(known)
        except ValidationError:
            return None

    @cached_property
    def arm(self) -> np.ndarray:
        """For the rows of the baseline's people, their place in `arms`."""
        return self._place_in(self.arms)

    @cached_property
    def plain(self) -> np.ndarray:
        """True for each row that was given with the image, no clock and no hint."""
        others = self._arm_order(~self.in_study & ~self.by_model, None) if self.has_study else self.arms
        inside = self._by(lambda each: is_plain(arm_of(each, self.plan), self.arms, self.plan))
        outside = self._by(lambda each: is_plain(each.details.arm, others, None))
        people = np.where(self.in_study, inside, outside) & ~self._altered
        return np.where(self.by_model, ~self._by(saw_no_image), people)

    @cached_property
    def _altered(self) -> np.ndarray:
        """True for each row that itself shows a hint or a clock. Only arms have those."""
        if not any(each.details.arm for each in self.responders):
            return np.zeros(len(self.responses), dtype=bool)
        return np.array([bool(each.shown_hint) or each.status == "timeout" for each in self.responses], bool)

    def among(self, rows: np.ndarray) -> list[Responder]:
        """Those who gave these rows."""
        return [self.responders[who] for who in np.flatnonzero(np.bincount(self.who[rows])).tolist()]

    def column(self, field: str, rows: np.ndarray | None = None) -> np.ndarray:
        """A numeric or true-or-false field of `Response`, as floats with NaN for None."""
        if field not in self._columns:
            self._columns[field] = np.array(list(map(attrgetter(field), self.responses)), dtype=float)
        return self._columns[field] if rows is None else self._columns[field][rows]

    def select(self, rows: np.ndarray | None) -> Iterable[Response]:
        if rows is None:
            return self.responses
        return map(self.responses.__getitem__, np.flatnonzero(rows).tolist())

    def by_item(self, responder_id: str) -> dict[str, Response]:
        """By fingerprint, a responder's first response that is no error, else their latest failed call."""
        own = self._by(lambda each: each.responder_id == responder_id)
        failed = self.of(Category.ERROR, Category.RETRIED)
        first = ~failed & ~self.of(Category.REPEAT)
        return {each.fingerprint: each for rows in (failed, first) for each in self.select(own & rows)}

    def _coded(self, field: str, numbers: Mapping[Any, int]) -> np.ndarray:
        values = map(attrgetter(field), self.responses)
        return np.fromiter(map(numbers.__getitem__, values), np.int64, len(self.responses))

    def _by(self, test: Callable[[Responder], bool]) -> np.ndarray:
        return np.array([test(each) for each in self.responders], dtype=bool)[self.who]

    def _arm_order(self, rows: np.ndarray, plan: StudySettings | None) -> list[str]:
        altered = {each.details.arm for each in self.among(rows & self._altered)}
        return arm_order(self.among(rows), plan, altered)

    def _place_in(self, arms: Sequence[str]) -> np.ndarray:
        place = {name: n for n, name in enumerate(arms)}
        return np.array([place.get(arm_of(each, self.plan), -1) for each in self.responders], int)[self.who]

    def _surplus(self, rows: np.ndarray, plan: StudySettings) -> np.ndarray:
        """Each listed cohort fills an item to its own count in each arm, and the earliest answers count."""
        groups, wanted = [group_of(plan, each.details) for each in self.responders], group_counts(plan)
        room = np.array([wanted.get(group, 0) for group in groups], dtype=int)[self.who]
        return _earlier(pairs(codes(groups)[self.who], self.item), rows) >= room

    def _saw_earlier_version(self) -> np.ndarray:
        """True for each row whose responder had answered an earlier version of its item by then."""
        dataset, since = self.snapshot.dataset, dict[tuple[str, str], float]()
        for each in self.snapshot.responses if dataset.earlier else ():
            if each.fingerprint in dataset.earlier and (item := dataset.successor(each.fingerprint)):
                since.setdefault((each.responder_id, item.fingerprint), each.answered_at)
        if not since:
            return np.zeros(len(self.responses), dtype=bool)
        times = ((since.get((each.responder_id, each.fingerprint)), each) for each in self.responses)
        return np.array([at is not None and at < each.answered_at for at, each in times], dtype=bool)

    def _sorted(self) -> tuple[np.ndarray, list[str]]:
        """Each row's category, and the arms in order."""
        # The first rule that fits a row decides. What no rule takes is the headline.
        phase = self._coded("phase", _CATEGORY_OF_PHASE)
        category = np.full(len(phase), Category.HEADLINE, dtype=np.int8)

        def left() -> np.ndarray:
            return category == Category.HEADLINE.value

        def mark(rows: np.ndarray, as_: Category) -> None:
            category[rows & left()] = as_

        failed = self._coded("status", {each: each == "error" for each in get_args(Status)}).astype(bool)
        pair = pairs(self.who, self.item)
        category[failed] = np.where(
            np.isin(pair[failed], pair[~failed], kind="table") | (_earlier(pair, failed)[failed] > 0),
            Category.RETRIED,
            Category.ERROR,
        )
        mark(~self.kept[self.item] & (phase != Category.CHECK), Category.DROPPED)
        category[left()] = phase[left()]
        mark(_earlier(pair, left()) > 0, Category.REPEAT)
        mark(self._saw_earlier_version() & ~self.by_model, Category.REPEAT)
        items = self.snapshot.dataset.by_fingerprint
        reasons = [set_apart(self.snapshot, each, items) or Category.HEADLINE for each in self.responses]
        apart = np.array(reasons, dtype=np.int8)
        category[left()] = apart[left()]
        mark(self._by(lambda each: each.is_listed_model), Category.MODEL)
        mark(self.by_model, Category.VARIANT)

        excluded = self._by(lambda each: each.responder_id in self.snapshot.excluded)
        scripted = self._by(lambda each: each.simulated)
        inside = self.in_study if self.has_study else np.ones(len(phase), dtype=bool)
        kept = left() & inside & ~excluded
        candidates = kept if kept.any() else left() & inside
        inside = inside & (scripted if scripted[candidates].all() else ~scripted)
        arms = self._arm_order(left() & inside, self.plan)
        first_arm = self._place_in(arms) == 0
        mark(excluded & inside & first_arm, Category.EXCLUDED)
        mark(excluded, Category.EXCLUDED_OTHER)
        mark(~inside & scripted, Category.SIMULATED)
        mark(~inside, Category.INFORMAL)

        # A restored annotator, or two servers that overlapped, can overfill an item.
        if self.local_study and self.plan:
            mark(self._surplus(left(), self.plan), Category.SURPLUS)
        mark(~first_arm, Category.OTHER_ARM)
        return category, arms
