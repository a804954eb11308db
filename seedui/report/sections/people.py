"""What the report says of people: which answers count, their agreement, scores and signs of help."""

from collections.abc import Mapping

from seedui import wording
from seedui.analysis.baseline import Baseline, Score
from seedui.analysis.people import ENOUGH_ANSWERS, SMALL_WIDTH, Annotator
from seedui.analysis.summary import Report
from seedui.report.document import (
    SCORE_HEADER,
    Block,
    Link,
    Points,
    Table,
    TableRow,
    Text,
    filled_table,
    score_cells,
)
from seedui.report.sections import cohorts_and_arms, plots
from seedui.stats import shared_mistakes
from seedui.study.counting import ACCOUNTS, Category
from seedui.wording import NOTHING, count, listed, p_value, percent, score_in_words, span

_HELP_CAUTION = (
    "A flag is no proof, and excludes nobody: the test looks at the key. It can't see help from a model that "
    "is not stored here, unless that model makes much the same mistakes as one that is."
)


def what_counts(report: Report) -> list[Block]:
    blocks: list[Block] = []
    if report.human:
        blocks.append(Text(" ".join([*cohorts_and_arms.about_headline(report), _caveats(report)])))
    blocks += _accounts(report)
    apart = {
        "With the excluded put back": report.exclusions.human_without if report.exclusions else None,
        "Informal, outside the study": report.informal,
        "Simulated": report.simulated_apart,
    }
    return [*blocks, *_crowds("Answers that are not the headline.", "Answers", apart)]


def _accounts(report: Report) -> list[Text]:
    """The figures' counts are left unsaid where the main table shows them all."""
    phrases = {account.word: account.phrase for account in ACCOUNTS.values()}
    plain = ACCOUNTS[Category.HEADLINE].word, ACCOUNTS[Category.MODEL].word
    has_others = any(number for word, number in report.in_figures.items() if word not in plain)
    totals = {"in a figure": report.in_figures if has_others else {}, "not counted": report.left_out}
    return [
        Text(f"Answers {title}: {'; '.join(counts)}.", "note")
        for title, numbers in totals.items()
        if (counts := [f"{number:,} {phrases[word]}" for word, number in numbers.items() if number])
    ]


def _caveats(report: Report) -> str:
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
    if human.accuracy in (0, 1) and not human.ungraded:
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


def _crowds(caption: str, title: str, groups: Mapping[str, Baseline | None]) -> list[Table]:
    rows = [
        TableRow([name, *score_cells(each), f"{each.answers:,}", f"{each.annotators:,}", f"{each.items:,}"])
        for name, each in groups.items()
        if each
    ]
    return filled_table(caption, (title, *SCORE_HEADER, "Answers", "Annotators", "Items"), rows)


def annotators(report: Report) -> list[Block]:
    return [*agreement_and_pace(report), *_scores(report, [])]


def agreement_and_pace(report: Report) -> list[Block]:
    if not report.human:
        return []
    return [Points(_facts(report)), *_conditions(report), *plots.narrowing(report), *plots.pace(report)]


def _facts(report: Report) -> list[str]:
    agreement, facts = report.agreement, []
    if vote := agreement.majority_vote:
        score = score_in_words(vote)
        facts.append(
            f"Majority vote scores {score} on the {count(vote.items, 'item')} "
            "with two answers or more. That is a group's score, not one person's."
        )
        facts.append(
            "Agreement is not computed, since no two clicks are alike."
            if set(report.dataset.scorers) == {"point"}
            else "Agreement is undefined: everyone gave the same answer throughout."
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
            + (" These are lower bounds." if report.human and report.human.ungraded else "")
        )
    if time := report.seconds:
        facts.append(
            f"The median time per item is {time.median:.1f} s, with quartiles of {time.lower:.1f} and "
            f"{time.upper:.1f}, over {count(time.count, 'timed answer')}."
        )
    return facts


def _conditions(report: Report) -> list[Table]:
    found = report.conditions
    groups = {
        "Instant feedback": found.instant_feedback,
        f"Small screen (under {SMALL_WIDTH} px)": found.small_screen,
        "Larger screen": found.large_screen,
        "Marked unsure": found.unsure,
        "Not marked unsure": found.not_unsure,
    }
    caption = "The plain mean of the headline's answers by condition. Conditions were not assigned at random."
    return _crowds(caption, "Condition", groups)


def scores_by_subset(report: Report) -> list[Table]:
    return _scores(report, list(report.subsets) if len(report.subsets) > 1 else [])


def _scores(report: Report, subsets: list[str]) -> list[Table]:
    rows = [
        TableRow(
            [
                each.name + (f" ({labels})" if (labels := _labels(each)) else ""),
                *score_cells(each),
                f"{each.items:,}",
                NOTHING if each.median_seconds is None else f"{each.median_seconds:.1f}",
                *(_brief(each.subsets[name]) for name in subsets),
            ],
            Link(each.responder_id, show="answered"),
        )
        for each in report.annotators
    ]
    caption = "The plain mean of each person's answers. People answer different items, so this is no ranking."
    if subsets:
        caption += " In brackets are the 95% interval and the number of answers."
    return filled_table(caption, ("Annotator", *SCORE_HEADER, "Answers", "Median s", *subsets), rows)


def _labels(person: Annotator) -> str:
    apart = person.group if person.group in ("informal", "excluded") else ""
    return ", ".join(filter(None, (person.cohort, person.arm, apart)))


def _brief(score: Score) -> str:
    if score.accuracy is None:
        return NOTHING
    interval = "" if score.low is None else f"{span(score.low, score.high)}; "
    return f"{wording.accuracy(score)} ({interval}{score.items:,})"


def help_signs(report: Report) -> list[Block]:
    people = [each for each in report.annotators if each.signs.notes]
    if not people:
        return []
    caption = "Annotators with a sign of a model's help."
    header, labels = ["Annotator"], 1
    rows = [[each.name if each.group == "headline" else f"{each.name} ({each.group})"] for each in people]
    if any(each.page_signs for each in people):
        header.append("The page saw")
        labels += 1
        for row, each in zip(rows, people, strict=True):
            row.append(each.signs.seen_by_page or NOTHING)
    if any(each.model_match for each in people):
        header += ["Most like", "Flagged", "Shared", "Expected", "P"]
        labels += 2
        for row, each in zip(rows, people, strict=True):
            row += _evidence(each)
        caption += (
            " Shared is how many of the model's wrong answers they gave too, and Expected how many others as "
            "accurate would. P is adjusted for the number of models."
        )
    blocks: list[Block] = [Text(found)] if (found := _help_outcome(report)) else []
    return [
        *blocks,
        Table(caption, header, [TableRow(row) for row in rows], labels),
        Text(_HELP_CAUTION, "note"),
    ]


def _evidence(person: Annotator) -> list[str]:
    if not (match := person.model_match):
        return [NOTHING] * 5
    flagged, shared = "yes" if match.flagged else "no", f"{match.shared:,} of {match.mistakes:,}"
    return [match.model, flagged, shared, f"{match.expected:.1f}", p_value(match.p_value)]


def help_sentences(report: Report) -> list[str]:
    found = []
    if report.model_help:
        found.append(
            "Each annotator was tested for giving a compared model's wrong answers more often than others "
            f"did, at p < {shared_mistakes.LEVEL} over all models."
        )
        found.append(_help_outcome(report))
    if report.study and report.study.watch_page:
        found.append("The page recorded pasted answers, copied questions and scripted browsers.")
    return found


def _help_outcome(report: Report) -> str:
    if not ((found := report.model_help) and (human := report.human)):
        return ""
    whom = f"of the {wording.annotators(found.tested, report.simulated)} tested"
    if len(report.arms) > 1:
        whom += " in the first arm"
    if not found.flagged:
        return f"Not one {whom} was flagged."
    fate = "was flagged, and still counts" if found.flagged == 1 else "were flagged, and still count"
    text = f"{found.flagged:,} {whom} {fate}."
    if rest := found.human_without:
        text += f" Accuracy is {score_in_words(human)} with them, and {score_in_words(rest)} without."
    return text
