"""Wei et al.'s (2025) reporting checklist for human baselines, by its numbers, answered from the record."""

from collections.abc import Iterator, Sequence

from seedui.analysis.summary import Report
from seedui.errors import SeeduiError
from seedui.report.document import Table, TableRow
from seedui.report.sections import cohorts_and_arms, exclusions, methods, people
from seedui.wording import annotators, count, listed, title

AUTHOR = "[Author]"

Entry = tuple[str, Sequence[str]]
"""An item's number and name, and the sentences that answer it."""


def table(report: Report) -> Table:
    if not report.human:
        raise SeeduiError("The checklist describes a human baseline, and no answer by a person counts yet.")
    parts = _paper, _design, _recruitment, _execution, _analysis, _documentation
    rows = [
        TableRow([name, " ".join(answer) or AUTHOR], starts_group=not n)
        for part in parts
        for n, (name, answer) in enumerate(part(report))
    ]
    caption = (
        f"The reporting checklist for human baselines of Wei et al. (2025), by its numbers, for "
        f"{title(report.dataset.credit.title)}. {AUTHOR} marks what only the author can say."
    )
    if report.simulated:
        caption += " These answers are simulated, and say nothing about people."
    return Table(caption, ["Item", "Answer"], rows, labels=2, label="checklist")


def _ask(what: str) -> str:
    return f"{AUTHOR} {what}"


def _of_models(report: Report, *sentences: str) -> Sequence[str]:
    return sentences if report.models else ["No model has answered."]


def _per_model(numbers: dict[str, int]) -> str:
    if len(distinct := set(numbers.values())) == 1:
        return f"{distinct.pop():,}{' for each model' if len(numbers) > 1 else ''}."
    return listed([f"{number:,} for {name}" for name, number in numbers.items()]) + "."


def _paper(report: Report) -> Iterator[Entry]:
    runs = {each.name: each.repeats.runs if each.repeats else 1 for each in report.models}
    first = ["Scores are of the first run."] if any(each > 1 for each in runs.values()) else []
    yield "0.1–0.4 The paper's title, link, year and venue", []
    yield "0.5–0.7 The benchmark's kind, media and language", []
    yield "0.8 Items in the dataset", [f"{report.dataset.items:,}."]
    answered = {each.name: each.items for each in report.models}
    yield "0.9 Items that models answered", _of_models(report, _per_model(answered))
    yield "0.10 Runs of a model on each item", _of_models(report, _per_model(runs), *first)


def _design(report: Report) -> Iterator[Entry]:
    human = report.human
    assert human
    arm = " in the first arm" if len(report.arms) > 1 else ""
    drawn = "All were answered" if human.items == report.dataset.items else methods.sampling(report)
    yield "1.1 Annotators", [f"{annotators(human.annotators, report.simulated)}{arm}."]
    yield "1.2 Items that they answered", [f"{human.items:,}."]
    yield "1.2.1 How those were chosen", [f"{drawn}."] if drawn else []
    yield "1.3 Answers to each item", [f"{human.answers / human.items:,.1f} on average."]
    yield "1.4 Items for each annotator", methods.items_each(report)
    yield "1.5 A task that suits people and models alike", []
    yield "1.6 Pilots, or a review by experts", []
    yield "1.7 Equal effort for people and models", []
    yield "1.8 Power analysis", []
    yield "1.9 Ethics review", methods.authors_words(report, "ethics")
    yield "1.10 Preregistration", []


def _recruitment(report: Report) -> Iterator[Entry]:
    study = report.study
    recruited = methods.authors_words(report, "recruitment")
    screened = cohorts_and_arms.screening_sentences(report)
    practice = []
    if study and report.left_out["practice"]:
        practice = [f"Up to {count(study.practice, 'practice item')} with feedback, which do not count."]
    elif study and not study.practice:
        practice = ["None in the app.", _ask("Any outside it.")]
    yield "2.1 The population that they stand for", []
    yield "2.2 Recruitment", [*methods.ways_in(report), *(recruited or [_ask("Where they were found.")])]
    yield "2.3 Screening", [*screened, _ask("Any outside the app.")] if screened else []
    yield "2.4 Authors among the annotators", []
    yield "2.5 Earlier sight of the items", []
    yield "2.6 Training", practice
    yield "2.7 Pay and bonuses", methods.authors_words(report, "pay")


def _execution(report: Report) -> Iterator[Entry]:
    study = report.study
    is_all_here = study and "import" not in report.joined_by
    rules = exclusions.rule_sentences(report)
    if study and study.attention_checks:
        rules.insert(0, f"The task held {count(study.attention_checks, 'instructed attention check')}.")
    sitting = []
    if study and is_all_here:
        most = min(
            study.items_per_annotator, report.filling.items if report.filling else report.dataset.items
        )
        sitting = [f"At most {most:,} that count, in a random order. Annotators could stop and come back."]
    run_here = all("settings" in each.details for each in report.models)
    interface = ["People used a web page, and models an API."] if is_all_here and run_here else []
    told = ["No: people had the study's instructions, and models a prompt."] if interface else []
    yield "3.1 Items in one sitting, and their order", sitting
    yield "3.2 Quality checks", rules
    yield "3.2.2 Exclusions", exclusions.outcome_sentences(report)
    yield "3.3 The same interface", _of_models(report, *interface)
    yield "3.4 The same instructions", _of_models(report, *told)
    yield "3.5 The same tools", [*people.help_sentences(report), _ask("Which tools were allowed.")]
    yield "3.6 Annotators' explanations", ["The app asked for none."] if is_all_here else []


def _analysis(report: Report) -> Iterator[Entry]:
    human = report.human
    assert human
    tested = any(each.vs_human and each.vs_human.p_value is not None for each in report.models)
    test = "A paired t test on shared items, with a clustered variance and Holm's adjustment."
    interval = "95% intervals, clustered by annotator and by image for people, and by image for models."
    excluded = (
        ["See 3.2.2."] if report.exclusions or report.restored else exclusions.outcome_sentences(report)
    )
    yield (
        "4.1 A test of people against models",
        _of_models(report, test if tested else "The answers allow none."),
    )
    yield "4.2 Uncertainty", ["The answers are too few for an interval." if human.low is None else interval]
    yield (
        "4.3 The same metric",
        _of_models(report, "Yes: the mean score of single answers, with no majority vote."),
    )
    yield "4.4–4.5 The same grading", _of_models(report, *methods.grading(report))
    yield "4.6 Results under other exclusions", excluded


def _documentation(report: Report) -> Iterator[Entry]:
    study = report.study
    hints = [
        f"The arm “{arm.name}” saw the answers of {arm.model_hint}."
        for arm in (study.arms if study else ())
        if arm.model_hint
    ]
    printed = ["The report's appendix prints them."] if study and study.instructions else []
    left = exclusions.departure_sentences(report)
    yield "5.1.1 Annotators' backgrounds", methods.background(report)
    yield "5.1.2 Instructions", printed
    yield "5.1.3 Time taken", methods.pace(report)
    yield "5.1.4 AI tools that annotators had", hints
    yield "5.1.5 People who did not finish", [*left, _ask("Any others.")] if left else []
    yield "5.2 Publication of the answers", [_ask("Where. A release has each answer, under a pseudonym.")]
    yield "5.3 Publication of the materials", []
    yield "5.4 Publication of the analysis code", ["The analysis is seedui's, which is open source."]
