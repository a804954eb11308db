"""What the report says of cohorts, arms, hints, confidence and screening, each only where it was used."""

from collections.abc import Mapping, Sequence

from seedui import wording
from seedui.analysis.baseline import Baseline
from seedui.analysis.groups import GroupGap
from seedui.analysis.summary import GroupResult, Report
from seedui.report.document import Block, Forest, Panel, Plot, Points, Table, TableRow, Text, score_cells
from seedui.report.sections import plots
from seedui.wording import NOTHING, annotators, count, listed, p_value, signed_span

_TURNED_AWAY_BY = {"background": "by a background answer", "test": "by the test"}
_LANGUAGES = {"zh": "Simplified Chinese"}


def people_sentences(report: Report) -> list[str]:
    return list(filter(None, [*screening_sentences(report), _mix(report)]))


def procedure_sentences(report: Report) -> list[str]:
    return list(filter(None, [*_arm_sentences(report), *_pages(report)]))


def about_headline(report: Report) -> list[str]:
    alone = f"This is the arm “{next(iter(report.arms))}” alone." if len(report.arms) > 1 else ""
    return list(filter(None, [alone, _mix(report)]))


def _mix(report: Report) -> str:
    """Empty with no cohorts."""
    found = {name: each.human for name, each in report.cohorts.items() if each.human}
    if not (found and report.human):
        return ""
    if len(found) == 1:
        return f"All of the headline's answers are by the cohort “{next(iter(found))}”."
    shares = [
        f"{each.answers / report.human.answers:.0%} from “{name}” "
        f"({annotators(each.annotators, report.simulated)})"
        for name, each in found.items()
    ]
    return f"The headline pools the cohorts' answers: {listed(shares)}."


def _conditions(report: Report, arm: str) -> str:
    planned = {each.name: each for each in report.study.arms} if report.study else {}
    if not (found := planned.get(arm)):
        return "conditions not on record"
    changes = [
        "" if found.image else "no image",
        f"{found.time_limit:g} s for each item" if found.time_limit else "",
        f"the answer of {found.model_hint} shown as a hint" if found.model_hint else "",
        "added instructions" if found.instructions else "",
    ]
    return listed(list(filter(None, changes))) or "the image, no time limit and no hint"


def screening_sentences(report: Report) -> list[str]:
    if not (study := report.study):
        return []
    rules = [
        f"answering {listed([f'“{choice}”' for choice in each.turn_away], 'or')} to “{each.question}”"
        for each in study.background
        if each.turn_away
    ]
    if test := study.screening:
        rules.append(
            f"getting fewer than {test.min_right} right in a test of {count(test.items, 'item')} "
            "from outside the sample, whose answers do not count"
        )
    if not rules:
        return []
    how = [f"{number:,} {_TURNED_AWAY_BY[by]}" for by, number in report.turned_away.items()]
    number = count(sum(report.turned_away.values()), "person", "people")
    return [
        f"People were turned away for {listed(rules, 'or for')}.",
        f"That screened out {number if how else 'nobody'}" + (f" ({listed(how)})." if len(how) > 1 else "."),
    ]


def _arm_sentences(report: Report) -> list[str]:
    if not report.arms:
        return []
    drawn = bool(report.study and report.study.arms)
    each = [
        f"“{name}” ({_conditions(report, name) + '; ' if drawn else ''}"
        f"{annotators(arm.human.annotators if arm.human else 0, report.simulated)})"
        for name, arm in report.arms.items()
    ]
    found = [
        f"Annotators were drawn at random, in balanced blocks, into arms that each filled the items: "
        f"{listed(each)}."
        if drawn
        else f"Annotators were in arms, whose conditions and draw are not on record: {listed(each)}.",
        "Arms are never pooled, and all other figures are the first arm's.",
    ]
    if any(arm.timeouts for arm in report.arms.values()):
        found.append("Running out of time counts as wrong.")
    return found


def _pages(report: Report) -> list[str]:
    if not (study := report.study):
        return []
    tag = study.language
    language = _LANGUAGES.get(tag, f"the language “{tag}”")
    return [
        "" if tag == "en" else f"Their pages were in {language}.",
        "Each answer came with a confidence from 1 to 5." if study.confidence else "",
    ]


def cohorts(report: Report) -> list[Block]:
    if not (report.cohorts and report.human):
        return []
    within = " All are from the headline's arm." if len(report.arms) > 1 else ""
    return [
        Text(f"{_mix(report)}{within} Cohorts were not assigned at random, so a gap shows no cause."),
        *_results(report, "Cohort", report.cohorts),
        *_gaps("cohort", report.cohort_gaps),
    ]


def arms(report: Report) -> list[Block]:
    if not any(each.human for each in report.arms.values()):
        return []
    blocks: list[Block] = [
        Text(f"Arms are never pooled. The headline is “{next(iter(report.arms))}”."),
        Points(
            [f"{name}: {_conditions(report, name)}.{_time_outs(arm)}" for name, arm in report.arms.items()]
        ),
        *_results(report, "Arm", report.arms),
        *_gaps("arm", report.arm_gaps),
    ]
    for arm in report.study.arms if report.study else ():
        if added := arm.instructions.strip():
            blocks += [Text(f"The arm “{arm.name}” was also told:"), Text(added, "verbatim")]
    if not all(arm.saw_image for arm in report.arms.values()) and all(
        each.saw_image for each in report.models
    ):
        advice = "No model has answered without the image. `seedui eval --no-image` runs one that way."
        blocks.append(Text(advice, "note"))
    return blocks


def _time_outs(arm: GroupResult) -> str:
    return f" Time ran out on {count(arm.timeouts, 'item')}, counted as wrong." if arm.timeouts else ""


def _results(report: Report, title: str, groups: Mapping[str, GroupResult]) -> list[Block]:
    """Each group beside the models that had the image if it did."""
    who, panels, rows = wording.people(report.simulated).capitalize(), [], []
    for name, group in groups.items():
        if not (human := group.human):
            continue
        marks = plots.score_mark(who, human, model=False)
        cells = [name, who, *score_cells(human)]
        rows.append(
            TableRow([*cells, f"{human.answers:,} by {human.annotators:,}", *[NOTHING] * 3], None, True)
        )
        for model in group.models:
            if (gap := model.vs_human) and model.saw_image == group.saw_image:
                marks += plots.score_mark(model.name, gap.model, model=True)
                own = [*score_cells(gap.model), count(gap.model.items, "item")]
                test = [wording.gap(gap), signed_span(gap.low, gap.high), p_value(gap.p_value)]
                rows.append(TableRow(["", model.name, *own, *test]))
        panels.append(Panel(name, marks, None if group.chance is None else 100 * group.chance))
    kind = title.lower()
    caption = f"By {kind}."
    header = [title, "Who", "Accuracy", "95% interval", "Answers", "Gap", "Its interval", "P"]
    if len(rows) > len(panels):
        caption += (
            f" A model is scored on that {kind}'s items. The gap is {who.lower()} minus the model, "
            f"in points, and P is Holm-adjusted within the {kind}."
        )
    else:
        header, rows = header[:5], [TableRow(row.cells[:5]) for row in rows]
    drawing = Forest(plots.ACCURACY, panels)
    plotted = _with_legend(f"Accuracy by {kind}, with 95% intervals.", drawing)
    return [Plot(f"{kind}s", plotted, drawing), Table(caption, header, rows, labels=2)]


def _with_legend(caption: str, drawing: Forest) -> str:
    if any(panel.reference is not None for panel in drawing.panels):
        caption += " The dashed line is chance."
    if any(mark.low is None for panel in drawing.panels for mark in panel.marks):
        caption += wording.NO_INTERVAL
    return caption


def _gaps(kind: str, gaps: Sequence[GroupGap]) -> list[Block]:
    rows = [
        TableRow(
            [
                gap.first,
                gap.second,
                f"{wording.points(gap.first_accuracy)} − {wording.points(gap.second_accuracy)}",
                wording.gap(gap),
                signed_span(gap.low, gap.high),
                p_value(gap.p_value),
                f"{gap.items:,}",
            ]
        )
        for gap in gaps
    ]
    caption = (
        f"The first {kind} minus the second, in points, on the items that both answered. The interval allows "
        "for people and images, and P is Holm-adjusted over all pairs."
    )
    header = ("First", "Second", "Accuracies", "Gap", "95% interval", "P", "Items")
    verdicts = Points([f"{gap.first} and {gap.second}: {gap.verdict}" for gap in gaps])
    return [Table(caption, header, rows, labels=2), verdicts] if gaps else []


def hints(report: Report) -> list[Block]:
    def cells(share: Baseline | None) -> list[str]:
        return [*score_cells(share), f"{share.answers:,}" if share else NOTHING]

    rows = [
        TableRow([name, when, *cells(each.with_hint), *cells(each.without_hint)])
        for name, arm in report.arms.items()
        if arm.hint
        for when, each in (("right", arm.hint.when_right), ("wrong", arm.hint.when_wrong))
        if each.with_hint
    ]
    caption = (
        "How often the answer given was the hint. Unprompted is how often the headline's arm, which saw no "
        "hint, gave that same answer to those items."
    )
    figures = ("95% interval", "Answers")
    header = ("Arm", "Hint was", "Followed", *figures, "Unprompted", *figures)
    return [Table(caption, header, rows, labels=2)] if rows else []


def confidence(report: Report) -> list[Block]:
    by_arm = {name: arm.confidence for name, arm in report.arms.items()} or {"": report.confidence}
    panels = [
        Panel(
            name,
            [
                mark
                for level, found in levels.items()
                for mark in plots.score_mark(f"Confidence {level}", found, model=False)
            ],
            None,
        )
        for name, levels in by_arm.items()
        if levels
    ]
    rows = [
        TableRow([f"{name}: {level}" if name else str(level), *score_cells(found), f"{found.answers:,}"])
        for name, levels in by_arm.items()
        for level, found in levels.items()
    ]
    drawing = Forest(plots.ACCURACY, panels)
    caption = "Accuracy by the confidence that came with an answer, from 1 (least) to 5 (most)"
    header = ("Arm and confidence" if report.arms else "Confidence", "Accuracy", "95% interval", "Answers")
    plot = Plot("confidence", _with_legend(f"{caption}, with 95% intervals.", drawing), drawing)
    return [plot, Table(f"{caption}.", header, rows)] if rows else []
