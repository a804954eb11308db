"""How the report, Results and the dataset card open: any warning, the main table, and what it shows."""

from collections import Counter
from collections.abc import Sequence

from seedui import wording
from seedui.analysis.baseline import LEVEL
from seedui.analysis.comparison import HumanGap
from seedui.analysis.leads import FEW_ANNOTATORS, MarkedGap
from seedui.analysis.summary import Report
from seedui.report.document import Block, Text
from seedui.report.sections import grading
from seedui.report.sections.main_table import MainCell, MainRow, MainTable, as_block
from seedui.report.sections.models import caveats
from seedui.wording import count, listed, percent, points, score_in_words

_MOST_NAMED = 4


def warnings(report: Report) -> list[Block]:
    fallback = Text("These results are for the bundled sample: the benchmark could not be opened.", "warning")
    return [*([fallback] if report.dataset.fell_back else []), *simulation_warning(report)]


def simulation_warning(report: Report) -> list[Block]:
    warning = Text("These answers are simulated. They say nothing about how people do.", "warning")
    return [warning] if report.simulated else []


def item_notes(report: Report) -> list[Block]:
    notes = (wording.without_flags(note, advise=False) for note in report.dataset.notes)
    return [Text(note, "note") for note in (*notes, *changes_to_items(report))]


def changes_to_items(report: Report) -> list[str]:
    if not (answered := [each for each in report.changed_items if each.answers]):
        return []
    kinds = {"edited": "edited", "image": "given another image", "removed": "removed"}
    items = Counter(each.change for each in answered)
    how = listed([f"{count(items[kind], 'item')} {words}" for kind, words in kinds.items() if items[kind]])
    answers = sum(each.answers for each in answered)
    return [f"Set apart, and in no figure: {count(answers, 'answer')} from before a change ({how})."]


def table_and_findings(report: Report, main: MainTable) -> list[Block]:
    first, *others = findings(report, main)
    table: list[Block] = (
        [as_block(report, main)] if main.rows else [Text(note, "note") for note in main.notes]
    )
    rest = [Text(" ".join(others))] if others else []
    return [*table, Text(first, "lead"), *rest, *grading.first_page(report), *caveats(report)]


def findings(report: Report, table: MainTable) -> list[str]:
    """Who is ahead, by how much, and how sure that is, in three sentences at most."""
    scored = [(row, row.overall) for row in table.of("model") if row.overall]
    ranked = sorted(scored, key=lambda each: -each[1].accuracy)
    if not report.human:
        return [_no_answers(report), *_among_models(report, ranked)]
    sentences = [_baseline(report)]
    if ranked:
        best, _ = ranked[0]
        gap = next(model.vs_human for model in report.models if model.name == best.name)
        assert gap
        score = ("at least " if gap.model.is_lower_bound else "") + percent(gap.model.accuracy)
        sentences.append(f"{_highest(report, ranked)} scored {score} {_against_people(report, gap)}.")
        sentences += [_tally(report, table)] if len(ranked) > 1 else _by_subset(report, best)
    elif table.left_out:
        sentences.append("No model has answered enough of those items to be set beside them.")
    if len(sentences) < 3 and not report.human.ungraded:
        sentences += _range(table.of("people")[0])
    return sentences


def _highest(report: Report, ranked: Sequence[tuple[MainRow, MainCell]]) -> str:
    best, *others = (row.name for row, _ in ranked)
    if any(model.ungraded for model in report.models if model.name in others):
        return f"The model with the most answers known to be right, {best},"
    return f"The highest-scoring model, {best}," if others else best


def _no_answers(report: Report) -> str:
    whose = "one of the study's annotators" if report.has_study else "a person"
    return f"No answer by {whose} counts yet."


def _baseline(report: Report) -> str:
    assert report.human
    human = report.human
    arm = f" in the “{next(iter(report.arms))}” arm" if report.arms else ""
    plain = "" if human.weighted else ", as a plain mean"
    return (
        f"{wording.people(report.simulated).capitalize()}{arm} scored "
        f"{score_in_words(human)}, from {count(human.answers, 'answer')} by "
        f"{wording.annotators(human.annotators, report.simulated)} on {count(human.items, 'item')}{plain}"
        f"{'; that is too little for an interval' if human.low is None else ''}."
    )


def _gap_in_words(found: MarkedGap, other: str, sign: int = 1) -> str:
    """The gap's size and side, with its interval turned to match. With a `sign` of -1, the second side's."""
    if found.at_least is not None and found.at_most is not None:
        least, most = sorted((sign * found.at_least, sign * found.at_most))
        if least * most > 0:
            near, far = sorted((abs(least), abs(most)))
            span = f"{points(near)} to {points(far)} points {'below' if most < 0 else 'above'}"
            return f"{span} {other}, depending on the ungraded answers"
        start, end = (
            f"{points(abs(each))} points {'below' if each < 0 else 'above'}" for each in (least, most)
        )
        return f"between {start} and {end} {other}, depending on the ungraded answers"
    gap, p_value = sign * found.gap, found.p_value
    size = f"{points(abs(gap))} points {'below' if gap < 0 else 'above'} {other}"
    if points(abs(gap)) == "0.0":
        size = f"level with {other}"
    if found.low is None or found.high is None or p_value is None:
        return size
    low, high = sorted((sign * found.low, sign * found.high))
    bounds = wording.signed_span(*((-high, -low) if gap < 0 else (low, high))).replace("+", "")
    shown = wording.p_value(p_value)
    return f"{size} (95% interval {bounds}; p {shown.replace('<', '< ') if '<' in shown else f'= {shown}'})"


def _against_people(report: Report, gap: HumanGap) -> str:
    assert report.human
    who = wording.people(report.simulated)
    where = (
        "the same items"
        if gap.model.items == report.human.items
        else f"the {gap.model.items:,} of those items that it answered"
    )
    if gap.lead:
        verdict = f"so {who} are ahead" if gap.lead > 0 else "so the model is ahead"
    elif gap.is_disputed:
        verdict = "but the check of the grading puts the other side ahead"
    elif gap.at_least is not None:
        verdict = "which is no clear lead"
    elif gap.annotators < FEW_ANNOTATORS:
        verdict = "but there are too few annotators to tell which is ahead"
    elif gap.p_value is None:
        verdict = "but these answers allow no test"
    elif gap.p_unadjusted is not None and gap.p_unadjusted < LEVEL:
        verdict = "which is no clear difference once the number of models is allowed for"
    else:
        verdict = "so either could be ahead"
    return f"on {where}, {_gap_in_words(gap, who, -1)}, {verdict}"


def _tally(report: Report, table: MainTable) -> str:
    sides = [row.overall.differs for row in table.of("model") if row.overall]
    who = wording.people(report.simulated)
    if not any(sides):
        return f"Of the {len(sides)} models, none differs clearly from {who}."
    clauses = [
        f"{number} {'is' if number == 1 else 'are'} {words}"
        for side, words in (
            ("above", "clearly above"),
            ("below", "clearly below"),
            (None, "not clearly different"),
        )
        if (number := sides.count(side))  # type: ignore[arg-type]
    ]
    return f"Of the {len(sides)} models set against {who}, {listed(clauses)}."


def _by_subset(report: Report, model: MainRow) -> list[str]:
    clauses = []
    for side in ("above", "below"):
        if names := [name for name, cell in model.subsets.items() if cell and cell.differs == side]:
            where = listed(names) if len(names) <= _MOST_NAMED else count(len(names), "subset")
            clauses.append(f"{side} {wording.people(report.simulated)} on {where}")
    if clauses:
        return [f"By subset, it is clearly {', and '.join(clauses)}."]
    return ["No subset shows a clear difference."] if len(model.subsets) > 1 else []


def _range(people: MainRow) -> list[str]:
    found = sorted((cell.accuracy, name) for name, cell in people.subsets.items() if cell)
    if not found or found[0][0] == found[-1][0]:
        return []
    (least, hardest), (most, easiest) = found[0], found[-1]
    return [f"Their accuracy runs from {percent(least)} on {hardest} to {percent(most)} on {easiest}."]


def _among_models(report: Report, ranked: Sequence[tuple[MainRow, MainCell]]) -> list[str]:
    if not ranked:
        return []
    best, cell = ranked[0]
    score = score_in_words(next(model for model in report.models if model.name == best.name))
    sentences = [f"{_highest(report, ranked)} scored {score} on {count(cell.items or 0, 'item')}."]
    rivals = [best.name, ranked[1][0].name] if len(ranked) > 1 else []
    for pair in report.model_pairs:
        if [pair.first, pair.second] == rivals:
            verdict = "a" if pair.lead else "no"
            sentences.append(
                f"On the {count(pair.items, 'item')} that both answered it is "
                f"{_gap_in_words(pair, pair.second)}, "
                f"which is {verdict} clear difference."
            )
    return sentences
