"""How it was done, in paragraphs to paste, and the facts that the record can't know."""

import re
from statistics import median

from seedui.analysis.people import SMALL_WIDTH
from seedui.analysis.summary import Report
from seedui.items.item import TEXT_SCORERS
from seedui.report.document import Block, Points, Text
from seedui.report.sections import cohorts_and_arms, exclusions, models, people
from seedui.report.sections.grading import grading_sentences, judge_set_up
from seedui.report.sections.main_table import weighs_subsets
from seedui.scoring import SCORERS
from seedui.study.settings import About, ExclusionRules
from seedui.wording import annotators, count, listed, shared_browsers, title

_WAYS_IN = {
    "open": "joined through an open link",
    "invite": "joined through a personal invitation",
    "prolific": "joined through Prolific",
    "import": "came in an imported file",
}
_FEEDBACK = {
    "instant": "Annotators saw the key after each answer.",
    "end": "Annotators saw their score only at the end.",
    "none": "Annotators got no feedback on these items.",
}
_SENTENCE = re.compile(r"\S+( \S+){3,}[.!?][”\"')]?")


def section(report: Report) -> list[Block]:
    return [*paragraphs(report)] if _has_methods(report) else []


def set_up(report: Report) -> list[Block]:
    """What people and models were told, which is too long for the methods."""
    blocks: list[Block] = []
    for n, wording in enumerate(report.wordings, 1):
        texts = {"consent text": wording.consent, "instructions": wording.instructions}
        for name, text in texts.items():
            blocks += [Text(f"Wording {n} of the {name}:"), Text(text.strip(), "verbatim")] if text else []
    if _has_methods(report) and report.study and report.study.instructions and not report.wordings:
        blocks += [Text("The instructions were:"), Text(report.study.instructions.strip(), "verbatim")]
    return [*blocks, *models.setups(report), *models.provenance(report), *judge_set_up(report)]


def missing_facts(report: Report) -> list[Block]:
    if not (missing := still_to_supply(report)):
        return []
    return [Text("The record does not hold these facts, which a paper must still supply:"), Points(missing)]


def for_card(report: Report) -> list[Block]:
    """The three above in one, without the instructions, which are in the release's own settings."""
    blocks = [*paragraphs(report), *models.setups(report), *models.provenance(report), *judge_set_up(report)]
    if missing := still_to_supply(report):
        blocks += [Text("For the authors to add:"), Points(missing)]
    return blocks


def _has_methods(report: Report) -> bool:
    return bool(report.human or report.exclusions or report.models)


def paragraphs(report: Report) -> list[Text]:
    """Each under its heading, and only those that have something to say."""
    checks = [
        *exclusions.rule_sentences(report),
        *exclusions.departure_sentences(report),
        *exclusions.outcome_sentences(report),
        *people.help_sentences(report),
    ]
    has_rules = report.study and report.study.exclude != ExclusionRules()
    has_checks = has_rules or report.exclusions or report.restored or people.help_sentences(report)
    parts = {
        "People": [*_people(report), *([] if has_checks else checks)],
        "Procedure": _procedure(report),
        "Quality control": checks if has_checks else [],
        "Grading": grading(report),
        "Statistics": _statistics(report),
    }
    return [Text(" ".join(sentences), heading=heading) for heading, sentences in parts.items() if sentences]


def prose(report: Report) -> str:
    return "\n\n".join(each.with_heading for each in paragraphs(report))


def still_to_supply(report: Report) -> list[str]:
    study, about, facts = report.study, report.about, []
    if report.human and not report.simulated:
        if not about.recruitment.strip():
            facts.append("Who the annotators were, how they were recruited, and whether any was an author.")
        if not about.pay.strip():
            facts.append("What they were paid.")
        if not about.ethics.strip():
            facts.append(
                "Ethical approval or exemption" + ("." if study and study.consent else ", and consent.")
            )
        facts += [
            "Whether tools such as a calculator, search or a model were allowed, and how that was checked.",
            "How the number of annotators and items was chosen.",
        ]
        if not report.background:
            facts.append("Their expertise and command of the questions' language.")
        if not study or not study.instructions:
            facts.append("Any instructions that they were given outside the app.")
        if not study:
            facts.append("How the items were chosen, and any rules for excluding people.")
        if report.conditions.feedback_unknown:
            facts.append("What feedback they saw, which some answers do not record.")
        if report.undated:
            facts.append(f"The date of {count(report.undated, 'imported answer')}.")
        if not report.seconds:
            facts.append("The time per item, which the answers do not record.")
        if report.exclusions and set(report.exclusions.by) != {"rule"}:
            facts.append("The reason for each exclusion that no rule in this record made.")
        if report.restored:
            facts.append("The reason for restoring each person who had been excluded.")
    if unknown := [model.name for model in report.models if "settings" not in model.details]:
        facts.append(f"The prompt and settings of {listed(unknown)}.")
    if unknown := [model.name for model in report.models if not model.versions]:
        facts.append(f"The exact version of {listed(unknown)}.")
    if unknown := [model.name for model in report.models if not model.dates]:
        facts.append(f"The date of the answers by {listed(unknown)}.")
    if report.corrected and report.corrected.reviewed:
        facts.append("Who reviewed the keys, and how the reviewed items were chosen.")
    return facts


def _people(report: Report) -> list[str]:
    return [
        *_who(report),
        *authors_words(report, "recruitment"),
        *ways_in(report),
        *filter(None, [shared_browsers(report.sharing_a_browser) if report.human else ""]),
        *background(report),
        *cohorts_and_arms.people_sentences(report),
        *authors_words(report, "pay"),
        *authors_words(report, "ethics"),
        *authors_words(report, "funding"),
    ]


def authors_words(report: Report, fact: str) -> list[str]:
    """A sentence stands as it was written, and a few words get a label. None is true of simulated people."""
    text = " ".join(getattr(report.about, fact).split())
    if not text or report.simulated or not (report.human or fact == "funding"):
        return []
    if _SENTENCE.fullmatch(text) and text[0].isupper():
        return [text]
    return [f"{About.model_fields[fact].title}: {text}{'' if text[-1] in '.!?。' else '.'}"]


def _who(report: Report) -> list[str]:
    if not (human := report.human):
        return ["No answer by a person counts yet."]
    first, last = report.dates or ("", "")
    when = first and (f", on {first}" if first == last else f", from {first} to {last}")
    if when and report.undated:
        when += f" (but for {report.undated:,} with no date)"
    share = "all" if 1 < human.items == report.dataset.items else f"{human.items:,} of the"
    sentences = [
        f"{annotators(human.annotators, report.simulated)} gave "
        f"{count(human.answers, 'counted answer')} to {share} "
        f"{count(report.dataset.items, 'item')} of {title(report.dataset.credit.title)}{when}."
    ]
    if len(report.arms) > 1:
        sentences[0] = f"In the first arm, {sentences[0]}"
    if report.simulated:
        sentences.insert(0, "These answers are simulated, and say nothing about people.")
    return sentences


def background(report: Report) -> list[str]:
    sentences = []
    for asked in report.background:
        if tally := [f"{choice} {number}" for choice, number in asked.choices.items() if number]:
            sentences.append(f"Asked “{asked.question}”, they answered: {'; '.join(tally)}.")
    return sentences


def ways_in(report: Report) -> list[str]:
    if not (report.study and (ways := report.joined_by)):
        return []
    arms = " in all arms" if len(report.arms) > 1 else ""
    if len(ways) == 1:
        how = f"Annotators{arms} {_WAYS_IN[next(iter(ways))]}"
    else:
        each = [f"{ways[way]:,} {words}" for way, words in _WAYS_IN.items() if way in ways]
        how = f"Of the {sum(ways.values()):,}{arms}, {listed(each)}"
    if not report.study.consent or set(ways) == {"import"}:
        return [f"{how}."]
    return (
        [f"{how}.", "Those who joined gave consent first."]
        if "import" in ways
        else [f"{how}, after giving consent."]
    )


def _procedure(report: Report) -> list[str]:
    return [
        *_design(report),
        *cohorts_and_arms.procedure_sentences(report),
        *_changes(report),
        *_conduct(report),
        *_choice_order(report),
    ]


def sampling(report: Report) -> str:
    """How the items were chosen, with no full stop. Empty where the record can't tell."""
    if not ((study := report.study) and (filling := report.filling)):
        return ""
    if filling.items == report.dataset.items:
        return "The study used all items"
    return (
        f"The study drew {count(filling.items, 'item')} at random (seed {study.seed}), "
        "in proportion by subset and subtype"
    )


def _design(report: Report) -> list[str]:
    if not report.human:
        return []
    if not ((study := report.study) and (filling := report.filling)):
        if report.has_study:
            return ["The study's settings are not on record.", *items_each(report)]
        if report.human.items == report.dataset.items:
            return items_each(report)
        return ["The items that were answered are not known to be a random sample.", *items_each(report)]
    each = sum(study.cohort_counts.values())
    limited = [cohort for cohort in study.cohorts if cohort.subsets]
    most = min(study.items_per_annotator, filling.items)
    sentences = [
        f"{sampling(report)}, and sought {'up to ' if limited else ''}{count(each, 'answer')} to each"
        f"{' from different annotators' if each > 1 else ''}, with at most {count(most, 'item')} for each "
        "annotator."
    ]
    for cohort in limited:
        word = "subset" if len(cohort.subsets) == 1 else "subsets"
        sentences.append(f"The cohort “{cohort.name}” answered only the {word} {listed(cohort.subsets)}.")
    if filling.answers < filling.planned:
        arms = " in all arms" if len(report.arms) > 1 else ""
        sentences.append(f"Of the {filling.planned:,} answers planned{arms}, {filling.answers:,} count.")
    choices = "were shuffled" if study.shuffle_choices else "kept the dataset's order"
    order = f", choices {choices}," if report.dataset.has_choices else ""
    required = "an answer" if report.dataset.is_typed else "a choice"
    sentences.append(f"Items came in a random order{order} and {required} was required.")
    if report.left_out["practice"]:
        sentences.append(
            f"Annotators first had up to {count(study.practice, 'practice item')} with feedback."
        )
    if study.attention_checks:
        sentences.append(f"The task held {count(study.attention_checks, 'instructed attention check')}.")
    if study.min_screen_width:
        sentences.append(f"Screens had to be at least {study.min_screen_width} pixels wide.")
    sentences.append(_FEEDBACK[study.feedback])
    if elsewhere := report.joined_by.get("import"):
        sentences.append(
            f"The conditions of the {count(elsewhere, 'annotator')} who answered elsewhere are not on record."
        )
    return sentences


def items_each(report: Report) -> list[str]:
    if not (sizes := [each.items for each in report.annotators if each.group == "headline" and each.items]):
        return []
    who = "Each annotator" if len(sizes) > 1 else "The annotator"
    if min(sizes) == max(sizes):
        return [f"{who} gave {count(sizes[0], 'counted answer')}."]
    return [f"{who} gave from {min(sizes):,} to {max(sizes):,} counted answers (median {median(sizes):,g})."]


def _changes(report: Report) -> list[str]:
    sentences = []
    if changed := [each for each in report.changed_items if each.answers]:
        items, answers = {each.question_id for each in changed}, sum(each.answers for each in changed)
        sentences.append(
            f"After answering had begun, the researcher changed or removed {count(len(items), 'item')}, and "
            f"left out the {count(answers, 'answer')} given before."
        )
    if kept := [each for each in report.kept_items if each.answers]:
        items, answers = {each.question_id for each in kept}, sum(each.answers for each in kept)
        sentences.append(
            f"The researcher edited {count(len(items), 'item')} in a way that they judged to leave the "
            f"question the same, and kept the {count(answers, 'answer')} given before."
        )
    if wordings := report.wordings:
        parts = {"instructions": "the instructions", "consent": "the consent text"}
        what = [words for part, words in parts.items() if len({getattr(each, part) for each in wordings}) > 1]
        joined = listed(
            [f"{each.annotators:,} joined under wording {n}" for n, each in enumerate(wordings, 1)]
        )
        sentences.append(
            f"The researcher reworded {listed(what)} during the study: of those who answered, {joined}."
        )
    return sentences


def _conduct(report: Report) -> list[str]:
    if not report.human:
        return []
    conditions, sentences = report.conditions, []
    if conditions.instant_feedback and not report.study:
        sentences.append(
            f"The key was shown straight after {count(conditions.instant_feedback.answers, 'answer')}."
        )
    sentences += pace(report)
    if small := conditions.small_screen:
        sentences.append(
            f"{count(small.answers, 'answer')} came from a small screen (under {SMALL_WIDTH} pixels)."
        )
    return sentences


def pace(report: Report) -> list[str]:
    if not (time := report.seconds):
        return []
    return [
        f"The median time per item was {time.median:.1f} s (quartiles {time.lower:.1f} and {time.upper:.1f})."
    ]


def _choice_order(report: Report) -> list[str]:
    """An import does not say what its harness showed, so only a run with its settings is vouched for."""
    if not report.dataset.has_choices:
        return []
    known = [model for model in report.models if "settings" in model.details]
    sentences = []
    if known:
        whose = "Models" if len(known) == len(report.models) else listed([model.name for model in known])
        unlike = ", unlike people" if report.study and report.study.shuffle_choices else ""
        sentences.append(f"{whose} saw the choices in one order, the dataset's{unlike}.")
    if unknown := [model.name for model in report.models if "settings" not in model.details]:
        whose = listed(unknown) if known else "Each model"
        sentences.append(f"{whose} answered each item once, in an order of choices that is not on record.")
    if rotated := [model.name for model in report.models if model.circular]:
        sentences.append(f"Runs of {listed(rotated)} with rotated choices are reported apart.")
    return sentences


def grading(report: Report) -> list[str]:
    scorers, sentences = report.dataset.scorers, []
    for name, items in scorers.items():
        answer = (
            "a chosen option"
            if name == "choice"
            else "a typed answer"
            if name in TEXT_SCORERS
            else "an answer"
        )
        where = (
            f"On {count(items, 'item')} of the dataset, {answer}" if len(scorers) > 1 else answer.capitalize()
        )
        sentences.append(f"{where} {SCORERS[name].rule}.")
    if "point" in scorers and report.human:
        sentences.append(
            "Clicks are left out of agreement, and their majority vote is right where most lie in the box."
        )
    if any(SCORERS[name].gives_fractions for name in scorers):
        sentences.append("Accuracy is the mean of these scores, and “right” means the full score.")
    if report.human and report.models:
        sentences.append(
            f"Annotators and models are scored by the same {'rules' if len(scorers) > 1 else 'rule'}."
        )
    if report.models:
        what = "answer" if report.dataset.is_typed else "choice"
        sentences.append(f"A model's reply with no {what} counts as wrong, and a failed call is left out.")
    return [*sentences, *grading_sentences(report)]


def _statistics(report: Report) -> list[str]:
    sentences = []
    if report.human:
        over = report.dataset.average_over
        how = f"{over} weighted equally" if over else "subset weighted by its share of the items"
        weights = f", with each {how}" if weighs_subsets(report) else ""
        sentences.append(
            f"Accuracy is the mean over first, unassisted answers{weights}. Its 95% interval is Wilson's, "
            "with a t quantile and an effective sample size from a variance clustered by annotator and by "
            "image."
        )
    if report.models:
        sentences.append(
            "A model's interval is clustered by image."
            if report.human
            else "A model's 95% interval is Wilson's, with a variance clustered by image."
        )
    if report.model_pairs or any(model.vs_human for model in report.models):
        sentences.append(
            "Comparisons are paired on shared items, with a t test on the clustered variance and Holm's "
            "adjustment of p-values; intervals are not adjusted."
        )
    if report.cohort_gaps or report.arm_gaps:
        sentences.append(
            "Groups of people are compared on shared items with Mantel–Haenszel weights, by Newcombe's "
            "interval on variances clustered by annotator and by image, with a floor on how much people vary."
        )
    return sentences
