"""The one list of the sections that follow the main table, each with the places that show it."""

from collections.abc import Callable, Sequence
from enum import Flag, auto

from seedui import wording
from seedui.analysis.summary import Report
from seedui.report.document import Block, Document, Section
from seedui.report.sections import (
    breakdowns,
    cohorts_and_arms,
    comparisons,
    errors,
    grading,
    methods,
    models,
    opening,
    people,
    plots,
)
from seedui.report.sections.main_table import main_table


class Audience(Flag):
    FIRST_PAGE = auto()
    APPENDIX = auto()
    OWNER = auto()
    """The Results page, as the owner sees it."""
    VISITOR = auto()
    """The Results page, as anyone else sees it."""
    CARD = auto()
    """A release's dataset card, which shows the blocks without their title."""


FIRST_PAGE, APPENDIX, OWNER, VISITOR, CARD = Audience
RESULTS = OWNER | VISITOR

# In order. In a title, `{People}` and `{Annotators}` say so where they are simulated.
_SECTIONS: Sequence[tuple[str, Callable[[Report], Sequence[Block]], Audience]] = (
    ("Methods", methods.section, FIRST_PAGE),
    ("What the baseline counts", people.what_counts, APPENDIX | RESULTS | CARD),
    ("Keys and grading", grading.section, APPENDIX | RESULTS | CARD),
    ("About the items", opening.item_notes, CARD),
    ("Each person", people.scores_by_subset, OWNER),
    ("You", people.scores_by_subset, VISITOR),
    ("{People} against models", comparisons.against_models, APPENDIX | RESULTS),
    ("Cohorts", cohorts_and_arms.cohorts, APPENDIX | RESULTS),
    ("Arms", cohorts_and_arms.arms, APPENDIX | RESULTS),
    ("Hints", cohorts_and_arms.hints, APPENDIX | RESULTS),
    ("Confidence", cohorts_and_arms.confidence, APPENDIX | RESULTS),
    ("Models on all their items", models.scores, APPENDIX | RESULTS | CARD),
    ("Models against each other", comparisons.between_models, APPENDIX | RESULTS),
    # Someone who watches the shares change during a run could work out keys.
    ("Position bias", models.position_bias, APPENDIX | OWNER),
    ("Rotated choices", models.rotations, APPENDIX | RESULTS | CARD),
    ("Repeated runs", models.repeats, APPENDIX | RESULTS | CARD),
    ("Error analysis", errors.section, APPENDIX | RESULTS),
    ("Breakdowns", breakdowns.section, APPENDIX),
    ("{Annotators}", people.annotators, APPENDIX),
    ("Agreement and pace", people.agreement_and_pace, RESULTS),
    ("Model help", people.help_signs, APPENDIX | OWNER),
    ("Instructions, prompts and settings", methods.set_up, APPENDIX),
    ("Still to supply", methods.missing_facts, APPENDIX),
)


def sections_for(audience: Audience, report: Report) -> list[Section]:
    """Only those that have something to say."""
    words = {
        "People": wording.people(report.simulated).capitalize(),
        "Annotators": "Simulated annotators" if report.simulated else "Annotators",
    }
    return [
        Section(title.format_map(words), blocks)
        for title, write, shown_to in _SECTIONS
        if audience in shown_to and (blocks := write(report))
    ]


def document(report: Report, models: Sequence[str] = ()) -> Document:
    """The written report. `models` picks those on the first page, and the appendix has them all."""
    main = main_table(report, models)
    top = [
        *opening.warnings(report),
        *opening.table_and_findings(report, main),
        *opening.item_notes(report),
        *plots.accuracy(report, main),
    ]
    first_page = [Section("", top), *sections_for(FIRST_PAGE, report)]
    return Document(_title(report), first_page, sections_for(APPENDIX, report), credit(report))


def _title(report: Report) -> str:
    name = wording.title(report.dataset.credit.title)
    if not report.human:
        return f"Results on {name}"
    return f"{wording.baseline_name(report.simulated)} {'to' if report.simulated else 'for'} {name}"


def credit(report: Report) -> str:
    return "Data: " + ", ".join(filter(None, vars(report.dataset.credit).values()))
