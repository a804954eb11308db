"""What the report says of rulings, verdicts, ungraded answers and the sample that checks the grading."""

import json
from collections.abc import Iterator
from itertools import pairwise

from seedui import wording
from seedui.analysis.baseline import Baseline, Checked, Score
from seedui.analysis.grading_summary import Grading, JudgeUsed
from seedui.analysis.keys import Corrected
from seedui.analysis.leads import MarkedGap
from seedui.analysis.sample_check import JudgeAgreement
from seedui.analysis.summary import Report
from seedui.report.document import Block, Table, TableRow, Text, filled_table
from seedui.wording import NOTHING, count, listed, p_value, percent, signed, signed_span, span, with_interval

_CAUTION = (
    "Reviewing only disputed items favours those who disputed them: "
    "a wrong key that everyone matched is never looked at."
)


def table_notes(report: Report) -> list[str]:
    """For under the main table: what its figures rest on besides the dataset's keys."""
    if report.original_keys:
        return ["Scores are by the dataset's own keys and rule, with no ruling or verdict."]
    used = list(_verdicts(report.grading)) if report.grading else []
    if report.corrected and report.corrected.reviewed:
        used.insert(0, count(report.corrected.reviewed, "ruling on an item", "rulings on items"))
    return [f"Every row is scored with {listed(used)}."] if used else []


def _verdicts(grading: Grading) -> Iterator[str]:
    if grading.by_owner:
        yield f"{count(grading.by_owner, 'verdict')} by the authors"
    if grading.by_judge:
        yield f"{count(grading.by_judge, 'verdict')} by a judge model"
    if grading.read_by_judge:
        yield f"a judge model's reading of {count(grading.read_by_judge, 'reply', 'replies')}"


def sample_findings(report: Report) -> list[str]:
    """What the sample that the authors graded makes of the findings."""
    if not (scores := [(name, score.checked) for name, score in _scores(report) if score.checked]):
        return []
    shown = (f"{name} {with_interval(each.accuracy, each.low, each.high)}" for name, each in scores[:2])
    text = f"Corrected by a random sample that the authors graded: {'; '.join(shown)}."
    for name, gap in _gaps(report)[:1]:
        if found := gap.checked:
            bounds = "" if found.low is None else f" ({signed_span(found.low, found.high)})"
            clear = "a" if found.lead else "no"
            text += f" {name} is then {signed(found.gap)} points{bounds}, which is {clear} clear difference."
    return [text]


def first_page(report: Report) -> list[Block]:
    """For after the findings: what the check makes of them, and what is left to grade."""
    if not (grading := report.grading):
        return []
    blocks: list[Block] = [*map(Text, sample_findings(report))]
    if grading.ungraded and not report.original_keys:
        waiting = count(grading.ungraded, "ungraded answer")
        blocks.append(
            Text(f"No lead is claimed that the {waiting} could overturn. {wording.HOW_TO_GRADE}", "note")
        )
    return blocks


def grading_sentences(report: Report) -> list[str]:
    """For the methods."""
    found = [_rulings(report, report.corrected)] if report.corrected and report.corrected.reviewed else []
    if not (grading := report.grading):
        return found
    judge = f"a judge model, {listed(list(dict.fromkeys(map(_judge, grading.judges))))},"
    if grading.read_by_judge:
        replies = count(grading.read_by_judge, "reply", "replies")
        found.append(
            f"Without seeing the key, {judge} found the answer in {replies} that the rules could not read."
        )
        judge = "that judge"
    graders = {judge: grading.by_judge, "the authors": grading.by_owner}
    if parts := [f"{who} graded {count(n, 'distinct answer')}" for who, n in graders.items() if n]:
        found.append(f"Blind to who gave them, {listed(parts)}.")
    if grading.ungraded:
        found.append(wording.lower_bound_note(grading.ungraded))
    if grading.sampled and grading.sampled == grading.sampled_and_graded:
        found.append(
            f"As a check, the authors graded {count(grading.sampled, 'answer')} drawn at random from those "
            "that the rules could not settle."
        )
    if shares := [
        f"{percent(each.share)} of {each.answers:,} by {who}" for who, each in _agreements(report).items()
    ]:
        found.append(f"Among the sampled answers, the judge agreed with them on {listed(shares)}.")
    return found


def _judge(judge: JudgeUsed) -> str:
    return judge.name + (f" ({judge.version})" if judge.version not in ("", judge.name) else "")


def _rulings(report: Report, fixed: Corrected) -> str:
    kept = fixed.reviewed - fixed.changed - fixed.extended - fixed.dropped
    extended = f"{fixed.extended:,} with more answers accepted, " if fixed.extended else ""
    return (
        f"The authors reviewed {fixed.reviewed:,} of {count(report.dataset.items, 'item')}: {kept:,} kept, "
        f"{extended}{fixed.changed:,} with a corrected key, {fixed.dropped:,} dropped."
    )


def section(report: Report) -> list[Block]:
    fixed, grading = report.corrected, report.grading
    blocks: list[Block] = [Text(" ".join(said))] if (said := grading_sentences(report)) else []
    blocks += [*_score_table(report), *_gap_table(report), *_agreement_table(report)]
    if grading and (left := grading.sampled - grading.sampled_and_graded):
        waiting = f"{left:,} of its {count(grading.sampled, 'answer')}"
        blocks.append(Text(f"The random sample is unfinished, with {waiting} left for the authors.", "note"))
    elif grading and grading.by_judge and not grading.sampled:
        how = "Grade one on the Audit tab, or from `seedui grades export FILE --sample 100`."
        blocks.append(Text(f"No random sample has checked the judge. {how}", "note"))
    if fixed:
        advice = "For an unbiased rate of wrong keys, review a random sample on the Audit tab."
        blocks.append(
            Text(f"{_CAUTION} {fixed.key_error_rate.sentence if fixed.key_error_rate else advice}", "note")
        )
    return blocks


def judge_set_up(report: Report) -> list[Block]:
    blocks: list[Block] = []
    for judge in report.grading.judges if report.grading else ():
        settings = (
            f", with the settings {json.dumps(judge.settings, sort_keys=True)}" if judge.settings else ""
        )
        for task, prompt in sorted(judge.prompts.items(), reverse=True):
            blocks += [Text(f"The prompt for {_judge(judge)} to {task}{settings}:"), Text(prompt, "verbatim")]
    return blocks


def _scores(report: Report) -> list[tuple[str, Baseline | Score]]:
    """Those in the main table's last column, with the headline and the highest model first."""
    who = wording.people(report.simulated).capitalize()
    if not report.human:
        return [(model.name, model) for model in report.models if model.items]
    models = [(model.name, model.vs_human.model) for model in report.models if model.vs_human]
    models.sort(key=lambda each: -(each[1].accuracy or 0))
    groups = [*report.cohorts.items(), *list(report.arms.items())[1:]]
    return [
        (who, report.human),
        *models,
        *((f"{who}, {name}", each.human) for name, each in groups if each.human),
    ]


def _gaps(report: Report) -> list[tuple[str, MarkedGap]]:
    """People against each model, and then each model against the next."""
    who, order = wording.people(report.simulated).capitalize(), [name for name, _ in _scores(report)]
    against = {model.name: model.vs_human for model in report.models if model.vs_human}
    neighbours = set(pairwise(model.name for model in report.models))
    pairs = (each for each in report.model_pairs if (each.first, each.second) in neighbours)
    return [
        *((f"{who} minus {name}", against[name]) for name in sorted(against, key=order.index)),
        *((f"{each.first} minus {each.second}", each) for each in pairs),
    ]


def _checked_cells(found: Checked | None) -> list[str]:
    return (
        [percent(found.accuracy), span(found.low, found.high), f"{found.graded:,}"]
        if found
        else [NOTHING] * 3
    )


def _score_table(report: Report) -> list[Table]:
    scores = _scores(report)
    if not any(each.original is not None or each.ungraded or each.checked for _, each in scores):
        return []
    rows = [
        TableRow(
            [
                name,
                wording.accuracy(each),
                percent(each.original),
                f"{each.ungraded:,}" if each.ungraded else NOTHING,
                percent(each.at_most),
                *_checked_cells(each.checked),
            ]
        )
        for name, each in scores
    ]
    caption = "Each score in a row is on the same items, with the same weights."
    if any(each.original is not None for _, each in scores):
        caption += " Original is by the dataset's own keys and rule, with no ruling or verdict."
    if any(each.checked for _, each in scores):
        caption += " Checked is as corrected by the random sample, and its interval allows for the sample."
    header = "Who", "Score", "Original", "Ungraded", "At most", "Checked", "95% interval", "Sampled"
    return filled_table(caption, header, rows)


def _gap_table(report: Report) -> list[Table]:
    rows = []
    for name, gap in _gaps(report):
        if (found := gap.checked) or gap.original is not None:
            checked = (
                [signed(found.gap), signed_span(found.low, found.high), p_value(found.p_value)]
                if found
                else [NOTHING] * 3
            )
            rows.append(TableRow([name, wording.gap(gap), signed(gap.original), *checked]))
    header = "Sides", "Gap", "Original", "Checked", "95% interval", "Adjusted p"
    return filled_table(
        "The gaps between those scores, in points, on the items that both answered.", header, rows
    )


def _agreements(report: Report) -> dict[str, JudgeAgreement]:
    if not (grading := report.grading):
        return {}
    sides = {
        wording.people(report.simulated): grading.agreement_on_people,
        "models": grading.agreement_on_models,
    }
    return {who: each for who, each in sides.items() if each}


def _agreement_table(report: Report) -> list[Table]:
    rows = [
        TableRow(
            [
                who.capitalize(),
                percent(each.share),
                span(each.low, each.high),
                *(f"{number:,}" for number in (each.too_kind, each.too_harsh, each.answers)),
            ]
        )
        for who, each in _agreements(report).items()
    ]
    caption = (
        "The judge against the authors, on the sampled answers. The judge was too kind where it passed an "
        "answer that the authors marked wrong, and too harsh the other way round."
    )
    return filled_table(
        caption, ("Answers by", "Agreement", "95% interval", "Too kind", "Too harsh", "Answers"), rows
    )
