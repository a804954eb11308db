"""The one computation behind the Results page and every format of the report."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any

import numpy as np

from seedui.analysis import groups, participation, people, protocol
from seedui.analysis.answers import Answers, saw_no_image
from seedui.analysis.baseline import Baseline, HumanAnswers, Split, baseline
from seedui.analysis.breakdowns import Breakdown, Breakdowns, column_named
from seedui.analysis.changes import ChangedItem, changed_items, scorer_changes
from seedui.analysis.comparison import Comparison, Disputes, ModelScore, Pair, Part
from seedui.analysis.errors import ErrorAnalysis, error_analysis
from seedui.analysis.grading_summary import Grading, grading_summary
from seedui.analysis.keys import Corrected, corrected
from seedui.analysis.model_checks import Circular, PositionBias, Repeats, VariantRuns, position_biases
from seedui.analysis.model_help import ModelHelp, help_signs, model_help
from seedui.analysis.roster import Roster
from seedui.items import Credit
from seedui.items.grouping import BLANK, OWN_COLUMNS, categories
from seedui.items.item import AverageOver
from seedui.store import Snapshot
from seedui.study.counting import Category
from seedui.study.people.joining import sharing_a_browser
from seedui.study.prolific.submissions import Departures, departures
from seedui.study.settings import About, StudySettings

_FEW_COLUMNS = 4


class Average(StrEnum):
    """What counts equally in Overall."""

    ITEMS = "items"
    SUBSETS = "subsets"


@dataclass(frozen=True)
class Source:
    name: str
    credit: Credit
    items: int
    fell_back: bool
    scorers: Mapping[str, int]
    """How many items each has."""
    notes: Sequence[str]
    average_over: str = ""
    official_average: str = ""
    """The benchmark's own `average_over`, which a report can be asked to set aside."""
    has_choices: bool = True

    @property
    def is_typed(self) -> bool:
        """Whether any item is."""
        return any(name != "choice" for name in self.scorers)


@dataclass(frozen=True)
class Model(protocol.RunRecord, ModelScore):
    responder_id: str
    details: Mapping[str, Any]
    disputes: Disputes
    people_lead_in: Sequence[str]
    """Subsets and subtypes with a gap that holds after Holm's adjustment."""
    model_leads_in: Sequence[str]
    position_shares: Mapping[str, float]
    position_bias: PositionBias | None
    circular_accuracy: float | None
    circular: Circular | None
    repeats: Repeats | None
    saw_image: bool


@dataclass(frozen=True)
class GroupResult:
    """A cohort's answers in the headline, or an arm's. `models` runs parallel to `Report.models`."""

    human: Baseline | None
    chance: float | None
    models: Sequence[Model]
    subsets: Mapping[str, Part]
    seconds: people.Quartiles | None
    timeouts: int
    confidence: Mapping[int, Baseline]
    hint: groups.HintUse | None
    saw_image: bool
    """False for an arm without it, which belongs beside the models that had none either."""


@dataclass(frozen=True)
class Report:
    dataset: Source
    simulated: bool
    human: Baseline | None
    chance: float | None
    models: Sequence[Model]
    subsets: Breakdown
    subtypes: Breakdown
    by: Mapping[str, Breakdown]
    cohorts: Mapping[str, GroupResult]
    arms: Mapping[str, GroupResult]
    """The headline's first."""
    cohort_gaps: Sequence[groups.GroupGap]
    arm_gaps: Sequence[groups.GroupGap]
    model_pairs: Sequence[Pair]
    agreement: people.Agreement
    annotators: Sequence[people.Annotator]
    spread: people.Quartiles | None
    seconds: people.Quartiles | None
    conditions: people.Conditions
    confidence: Mapping[int, Baseline]
    model_help: ModelHelp | None
    narrowing: Sequence[people.RunningAccuracy]
    exclusions: participation.Exclusions | None
    restored: participation.Restored | None
    joined_by: Mapping[str, int]
    filling: participation.Filling | None
    informal: Baseline | None
    simulated_apart: Baseline | None
    changed_items: Sequence[ChangedItem]
    kept_items: Sequence[ChangedItem]
    """Changed too, but their earlier answers count, as the owner judged the question the same."""
    wordings: Sequence[protocol.StudyWording]
    """Empty unless what annotators were told was reworded after some had joined."""
    in_figures: Mapping[str, int]
    left_out: Mapping[str, int]
    """Each stored response is in one count of these two."""
    original_keys: bool
    """Whether rulings and verdicts were left out of every figure."""
    corrected: Corrected | None
    grading: Grading | None
    errors: ErrorAnalysis | None
    has_study: bool
    study: StudySettings | None
    """Only what may be published: see `protocol.public_settings`."""
    about: About
    background: Sequence[protocol.Background]
    turned_away: Mapping[str, int]
    departures: Departures | None
    sharing_a_browser: int
    """How many joined in the same browser as another: in the study, if there is one."""
    dates: tuple[str, str] | None
    """The days, in UTC, of the headline's first and last answers that have a date."""
    undated: int
    """The headline's answers that an import gave no time."""

    @property
    def breakdowns(self) -> Mapping[str, Breakdown]:
        return {"subset": self.subsets, "subtype": self.subtypes, **self.by}


def headline(snapshot: Snapshot) -> Baseline | None:
    """`Report.human` alone. Where its `simulated` is true, it must not be called a human baseline."""
    answers = Answers(snapshot)
    return baseline(answers, answers.of(Category.HEADLINE), simulated=answers.simulated)


def summarise(snapshot: Snapshot, *, by: Sequence[str] | None = None, names: bool = False) -> Report:
    """`by` names metadata columns, `cohort` or background questions. Left out, it is the first few columns
    that have few values."""
    return summarise_answers(Answers(snapshot), by=by, names=names)


def summarise_answers(
    answers: Answers, *, by: Sequence[str] | None = None, names: bool = False, average: Average | None = None
) -> Report:
    """With no `average`, Overall is weighed as the benchmark's official score is."""
    official = answers.snapshot.dataset.average_over
    over: AverageOver = "subset" if average is Average.SUBSETS else ""
    if average and over != official:
        answers = Answers(
            replace(answers.snapshot, dataset=replace(answers.snapshot.dataset, average_over=over))
        )
    snapshot, dataset = answers.snapshot, answers.snapshot.dataset
    cohorts, arms = groups.cohort_rows(answers), groups.arm_rows(answers)
    columns = (
        categories(dataset)[:_FEW_COLUMNS] if by is None else [column_named(answers, each) for each in by]
    )
    roster = Roster(answers, names=names)
    comparison = Comparison(answers, roster)
    whole = comparison.whole()
    subset = Split.of([item.subset or BLANK for item in dataset])
    breakdowns = Breakdowns(answers, comparison)
    subsets = breakdowns.by("subset")
    has_subtypes = any(item.subtype for item in dataset)
    subtype = Split.of([item.subtype or BLANK for item in dataset]) if has_subtypes else None
    subtypes = breakdowns.by("subtype") if subtype else {}
    models = _models(answers, roster, whole, comparison.disputes(), [*subsets.items(), *subtypes.items()])
    unseen = {each.name for each in answers.plan.arms if not each.image} if answers.plan else set()

    def result(rows: np.ndarray, arm: str) -> GroupResult:
        own = comparison.of_people(rows)
        overall, by_subset = own.whole(), own.parts(subset)
        parts = [*by_subset.items(), *(own.parts(subtype).items() if subtype else ())]
        return GroupResult(
            human=overall.human,
            chance=overall.chance,
            models=[
                replace(model, vs_human=score.vs_human, disputes=disputes, **_leads(parts, n))
                for n, (model, score, disputes) in enumerate(
                    zip(models, overall.models, own.disputes(), strict=True)
                )
            ],
            subsets=by_subset,
            seconds=people.Quartiles.of(answers.column("seconds", rows)),
            timeouts=int((rows & ~answers.has_answer).sum()),
            confidence=people.by_confidence(answers, rows),
            hint=groups.hint_use(answers, rows),
            saw_image=arm not in unseen,
        )

    crowd = HumanAnswers(answers, answers.of(Category.HEADLINE), Split.overall(answers))
    signs = help_signs(answers, roster)
    annotators = people.annotators(answers, roster, subset, signs)
    settings = protocol.public_settings(answers)
    counted = {each.responder_id for each in annotators if each.group == "headline"}
    joined = [each for each in snapshot.responders.values() if each.study or not answers.local_study]
    times = protocol.known_times(answers, crowd.rows)
    return Report(
        dataset=Source(
            dataset.name,
            dataset.credit,
            len(dataset),
            bool(dataset.fallback_reason),
            dict(Counter(item.scorer for item in dataset)),
            (*dataset.notes, *scorer_changes(snapshot)),
            dataset.average_over,
            official,
            any(item.choices for item in dataset),
        ),
        simulated=answers.simulated,
        human=whole.human,
        chance=whole.chance,
        models=models,
        subsets=subsets,
        subtypes=subtypes,
        by={column: breakdowns.by(column) for column in columns if column not in OWN_COLUMNS},
        cohorts={name: result(rows, answers.arms[0]) for name, rows in cohorts.items()},
        arms={name: result(rows, name) for name, rows in arms.items()},
        cohort_gaps=groups.group_gaps(answers, cohorts),
        arm_gaps=groups.group_gaps(answers, arms),
        model_pairs=comparison.pairs(subset),
        agreement=people.agreement(answers),
        annotators=annotators,
        spread=people.spread(annotators),
        seconds=people.Quartiles.of(answers.column("seconds", crowd.rows)),
        conditions=people.conditions(answers, crowd),
        confidence=people.by_confidence(answers, crowd.rows),
        model_help=model_help(answers, signs),
        narrowing=people.narrowing(answers, crowd),
        exclusions=participation.exclusions(answers),
        restored=participation.restored(answers),
        joined_by=participation.joined_by(answers),
        filling=participation.filling(answers),
        informal=baseline(answers, answers.of(Category.INFORMAL) & answers.plain, simulated=False),
        simulated_apart=baseline(answers, answers.of(Category.SIMULATED) & answers.plain, simulated=True),
        changed_items=changed_items(snapshot, kept=False),
        kept_items=changed_items(snapshot, kept=True),
        wordings=protocol.wordings(answers),
        in_figures=answers.totals(in_figure=True),
        left_out=answers.totals(in_figure=False),
        original_keys=snapshot.original_keys,
        corrected=corrected(snapshot),
        grading=grading_summary(answers, comparison.check),
        errors=error_analysis(answers, roster),
        has_study=answers.has_study,
        study=settings,
        about=protocol.about(answers),
        background=protocol.background(snapshot, settings, counted),
        turned_away=protocol.turned_away(answers),
        departures=departures(snapshot),
        sharing_a_browser=len(sharing_a_browser(joined)),
        dates=protocol.first_and_last_day(times),
        undated=int(crowd.rows.sum()) - len(times),
    )


def _leads(parts: Sequence[tuple[str, Part]], model: int) -> dict[str, Any]:
    gaps = ((name, part.models[model].vs_human) for name, part in parts)
    sides = [(name, gap.lead) for name, gap in gaps if gap]
    return {
        "people_lead_in": [name for name, side in sides if side > 0],
        "model_leads_in": [name for name, side in sides if side < 0],
    }


def _models(
    answers: Answers,
    roster: Roster,
    whole: Part,
    disputes: Sequence[Disputes],
    parts: Sequence[tuple[str, Part]],
) -> list[Model]:
    responders = [answers.responders[who] for who in roster.models]
    details = protocol.model_details(answers.snapshot, responders)
    biases, variants = position_biases(answers, roster.models), VariantRuns(answers)

    def model(n: int, score: ModelScore) -> Model:
        bias, circular = biases[n], variants.circular(roster.models[n])
        return Model(
            **vars(score),
            **vars(protocol.run_record(answers, responders[n])),
            responder_id=responders[n].responder_id,
            details=details[n],
            disputes=disputes[n],
            **_leads(parts, n),
            position_shares=bias.shares if bias else {},
            position_bias=bias,
            circular_accuracy=circular.accuracy if circular else None,
            circular=circular,
            repeats=variants.repeats(roster.models[n]),
            saw_image=not saw_no_image(responders[n]),
        )

    return [model(n, score) for n, score in enumerate(whole.models)]
