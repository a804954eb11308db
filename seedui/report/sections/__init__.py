"""What the report says, section by section. Every format and the Results page draw on these."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import pairwise

from seedui import wording
from seedui.analysis.comparison import Part
from seedui.analysis.people import ENOUGH_ANSWERS
from seedui.analysis.summary import Model, Report
from seedui.report.document import Block, Document, Points, Section, Text
from seedui.report.sections import cohorts_and_arms, methods, model_help, models, plots, tables
from seedui.report.sections.findings import findings
from seedui.report.sections.main_table import MainTable, as_block, main_table
from seedui.wording import count, listed, percent, span, with_interval

_ALL_PAIRS_UP_TO = 5
_MOST_ROWS = 80
_LEFT_OUT = {
    "practice": "practice",
    "attention_check": "attention checks",
    "assisted": "given after seeing the key or others' answers",
    "surplus": "surplus to an item's planned answers",
    "follow_up": "from the second round, on items whose key was in doubt",
    "screening": "to the screening test",
    "repeat": "repeats",
    "excluded": "by excluded people",
}


def document(report: Report, models: Sequence[str] = ()) -> Document:
    """`models` picks those on the first page. The appendix has them all."""
    main = main_table(report, models)
    opening = [*warnings(report), *lead(report, main), *about_items(report), *plots.accuracy(report, main)]
    first_page = [Section("", opening)]
    if _has_methods(report):
        first_page.append(Section("Methods", [Text(methods.paragraph(report))]))
    appendix = [section for part in _APPENDIX for section in part(report) if section.blocks]
    return Document(_title(report), first_page, appendix, credit(report))


def _titled(title: str, blocks: Callable[[Report], Sequence[Block]]) -> Callable[[Report], list[Section]]:
    """`{People}` in the title is for what the report calls them."""
    return lambda report: [
        Section(title.format(People=wording.people(report.simulated).capitalize()), blocks(report))
    ]


def _title(report: Report) -> str:
    name = wording.title(report.dataset.credit.title)
    if not report.human:
        return f"Results on {name}"
    return f"{wording.baseline_name(report.simulated)} {'to' if report.simulated else 'for'} {name}"


def credit(report: Report) -> str:
    return "Data: " + ", ".join(filter(None, vars(report.dataset.credit).values()))


def warnings(report: Report) -> list[Block]:
    fallback = Text("These results are for the bundled sample: the benchmark could not be opened.", "warning")
    return [*([fallback] if report.dataset.fell_back else []), *simulation_warning(report)]


def about_items(report: Report) -> list[Block]:
    return [Text(note, "note") for note in report.dataset.notes]


def simulation_warning(report: Report) -> list[Block]:
    warning = Text("These answers are simulated. They say nothing about how people do.", "warning")
    return [warning] if report.simulated else []


def lead(report: Report, main: MainTable) -> list[Block]:
    """The main table, and what it shows."""
    first, *others = findings(report, main)
    table: list[Block] = (
        [as_block(report, main)] if main.rows else [Text(note, "note") for note in main.notes]
    )
    return [*table, Text(first, "lead"), *([Text(" ".join(others))] if others else [])]


def about_baseline(report: Report) -> list[Block]:
    said = (*cohorts_and_arms.about_headline(report), caveats(report)) if report.human else ()
    return [*([Text(" ".join(filter(None, said)))] if said else []), *left_out(report), *tables.apart(report)]


def models_alone(report: Report) -> list[Block]:
    return [*tables.models(report), *models.version_warnings(report)]


def caveats(report: Report) -> str:
    assert report.human
    human, these = report.human, report.human.these_annotators
    alone = "this annotator" if human.annotators == 1 else "these annotators"
    sentences = []
    if these.low is None:
        sentences.append("All answers are about one image, which is too few for an interval.")
    else:
        if human.annotators == 1:
            sentences.append(
                f"One annotator gives no interval for {wording.people(report.simulated)} in general."
            )
        sentences.append(f"For {alone} alone, the 95% interval is {span(these.low, these.high)}.")
    if human.accuracy in (0, 1):
        sentences.append(
            f"Every answer was {'right' if human.accuracy else 'wrong'}; more answers may not be."
        )
    covered = [
        f"{part.human.items if part.human else 0:,} of {part.items:,} {name}"
        for name, part in report.subsets.items()
    ]
    if not 1 < len(covered) <= 6:
        covered = [f"{human.items:,} of {report.dataset.items:,}"]
    if report.chance is not None:
        sentences.append(f"Chance is {percent(report.chance)}.")
    sentences.append(f"The answers cover {listed(covered)} items.")
    instant, unknown = report.conditions.instant_feedback, report.conditions.feedback_unknown
    if unknown < human.answers:
        sentences.append(
            f"{count(instant.answers, 'answer') if instant else 'No answer'} had instant feedback."
        )
    if unknown:
        sentences.append(f"Feedback is not recorded for {count(unknown, 'answer')}.")
    return " ".join(sentences)


def left_out(report: Report) -> list[Block]:
    found = [f"{number:,} {_LEFT_OUT[name]}" for name, number in report.left_out.items() if number]
    return [Text(f"Answers not counted: {'; '.join(found)}.", "note")] if found else []


def verdicts(report: Report) -> Points:
    who = wording.people(report.simulated)

    def sentences(model: Model) -> Iterator[str]:
        if not model.vs_human:
            yield f"It has no items in common with the {who}, so there is no comparison."
            return
        yield model.vs_human.verdict
        if model.people_lead_in:
            yield f"{who.capitalize()} lead in {listed(model.people_lead_in)}."
        if model.model_leads_in:
            yield f"The model leads in {listed(model.model_leads_in)}."

    return Points([f"{model.name}: {' '.join(sentences(model))}" for model in report.models])


def against_models(report: Report) -> list[Block]:
    if not report.human or not report.models:
        return []
    return [*tables.gaps(report), verdicts(report), *tables.majority_wins(report)]


def between_models(report: Report) -> list[Block]:
    if len(report.models) < 2:
        return []
    if not (pairs := report.model_pairs):
        return [Text("No two models have an item in common.")]
    note = ""
    if len(report.models) > _ALL_PAIRS_UP_TO:
        neighbours = set(pairwise(model.name for model in report.models))
        pairs = [pair for pair in pairs if (pair.first, pair.second) in neighbours]
        note = " Only neighbours in rank are shown; the report as JSON has every pair."
    points = [
        f"{pair.first} and {pair.second}: {pair.verdict}"
        + "".join(
            f" {name} leads in {listed(parts)}."
            for name, parts in ((pair.first, pair.first_leads_in), (pair.second, pair.second_leads_in))
            if parts and len(report.subsets) > 1
        )
        for pair in pairs
    ]
    return [*tables.model_pairs(report, pairs, note), Points(points)] if pairs else [Text(note.strip())]


def corrected(report: Report) -> list[Block]:
    if not (fixed := report.corrected):
        return []
    kept = fixed.reviewed - fixed.changed - fixed.extended - fixed.dropped
    extended = f"{fixed.extended:,} with more answers accepted, " if fixed.extended else ""
    blocks: list[Block] = [
        Text(
            f"{fixed.reviewed:,} of {count(report.dataset.items, 'item')} reviewed: {kept:,} kept, "
            f"{extended}{fixed.changed:,} with a corrected key, {fixed.dropped:,} dropped. "
            "All other figures use the original keys."
        )
    ]
    if fixed.reviewed:
        blocks += tables.corrected(report, fixed)
    rate = (
        fixed.key_error_rate.sentence
        if fixed.key_error_rate
        else "For an unbiased rate of wrong keys, review a random sample on the Audit page."
    )
    return [*blocks, Text(f"{fixed.caution} {rate}", "note")]


def breakdowns_of(report: Report) -> Mapping[str, Mapping[str, Part]]:
    return {"subset": report.subsets, "subtype": report.subtypes, **report.by}


def _breakdowns(report: Report) -> list[Block]:
    compared = [n for n, model in enumerate(report.models) if model.vs_human]
    shown = {row.name for row in main_table(report).of("model")[:1]}
    best = [n for n in compared if report.models[n].name in shown] or compared[:1]
    plot: list[Block] = [
        each
        for n in best
        for each in plots.gap_by_part(report, n, "subtype", report.subtypes, "gap-by-subtype-1")
    ]
    return plot + [
        table
        for column, parts in breakdowns_of(report).items()
        if len(parts) > 1 or column in report.by
        for table in tables.breakdown(report, column, parts, _MOST_ROWS)
    ]


def facts_about_people(report: Report) -> Sequence[str]:
    if not report.human:
        return []
    agreement, facts = report.agreement, []
    if vote := agreement.majority_vote:
        score = with_interval(vote.accuracy, vote.low, vote.high)
        facts.append(
            f"Majority vote scores {score} on the {count(vote.items, 'item')} "
            "with two answers or more. That is a group's score, not one person's."
        )
        facts.append(
            "Agreement is undefined: everyone gave the same answer throughout."
            if agreement.alpha is None
            else f"Agreement on those items, as Krippendorff's alpha, is {agreement.alpha:.2f}."
        )
    else:
        facts.append("No item has two answers yet, so there is no majority vote or agreement.")
    if each := report.spread:
        facts.append(
            f"The {each.count:,} annotators with {ENOUGH_ANSWERS} answers or more range from "
            f"{percent(each.least)} to {percent(each.most)}, with a median of {percent(each.median)} and "
            f"quartiles of {percent(each.lower)} and {percent(each.upper)}."
        )
    if time := report.seconds:
        facts.append(
            f"The median time per item is {time.median:.1f} s, with quartiles of {time.lower:.1f} and "
            f"{time.upper:.1f}, over {count(time.count, 'timed answer')}."
        )
    return facts


def about_people(report: Report, *, each_person: bool = True) -> list[Block]:
    if not report.human:
        return []
    facts = Points(facts_about_people(report))
    return [
        facts,
        *tables.conditions(report),
        *plots.narrowing(report),
        *(plots.pace(report) if each_person else ()),
    ]


def _annotators(report: Report) -> list[Section]:
    blocks = [*about_people(report), *tables.annotators(report, report.annotators, by_subset=False)]
    return [Section("Simulated annotators" if report.simulated else "Annotators", blocks)]


def _has_methods(report: Report) -> bool:
    return bool(report.human or report.exclusions or report.models)


def set_up(report: Report) -> list[Block]:
    """What people and models were told, which is too long for the methods paragraph."""
    blocks: list[Block] = []
    if _has_methods(report) and report.study and report.study["instructions"]:
        blocks += [Text("The instructions were:"), Text(report.study["instructions"].strip(), "verbatim")]
    return [*blocks, *models.setups(report), *models.provenance(report)]


def _still_to_supply(report: Report) -> list[Block]:
    if not (missing := methods.still_to_supply(report)):
        return []
    return [Text("The record does not hold these facts, which a paper must still supply:"), Points(missing)]


# In order. Each gives its sections, and one with no blocks is left out.
_APPENDIX: Sequence[Callable[[Report], Sequence[Section]]] = (
    _titled("What the baseline counts", about_baseline),
    _titled("{People} against models", against_models),
    cohorts_and_arms.sections,
    _titled("Models on all their items", models_alone),
    _titled("Models against each other", between_models),
    models.sections,
    _titled("Corrected keys", corrected),
    _titled("Breakdowns", _breakdowns),
    _annotators,
    model_help.sections,
    _titled("Instructions, prompts and settings", set_up),
    _titled("Still to supply", _still_to_supply),
)
