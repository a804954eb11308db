"""How it was done, from the study's own settings and answers, and the facts that the record can't know."""

from seedui.analysis.people import SMALL_WIDTH
from seedui.analysis.summary import Report
from seedui.report.document import Block, Points, Text
from seedui.report.sections import cohorts_and_arms, models, people
from seedui.report.sections.main_table import weighs_subsets
from seedui.scoring import SCORERS
from seedui.study.people.quality import ENOUGH_ANSWERS
from seedui.study.settings import ExclusionRules
from seedui.wording import annotators, count, listed, shared_browsers, title, with_interval

_WAYS_IN = {
    "open": "joined through an open link",
    "invite": "joined through a personal invitation",
    "prolific": "joined through Prolific",
    "import": "came in an imported file",
}
_FEEDBACK = {
    "instant": "They saw the key after each answer.",
    "end": "They saw their score only at the end.",
    "none": "They got no feedback on these items.",
}
_EXCLUDED_BY = {
    "rule": "by rule",
    "owner": "by the researcher's decision",
    "import": "before import",
    "return": "for a returned submission",
    "unverified": "for having no submission on Prolific",
}


def section(report: Report) -> list[Block]:
    return [Text(paragraph(report))] if _has_methods(report) else []


def set_up(report: Report) -> list[Block]:
    """What people and models were told, which is too long for the methods paragraph."""
    blocks: list[Block] = []
    for n, wording in enumerate(report.wordings, 1):
        texts = {"consent text": wording.consent, "instructions": wording.instructions}
        for name, text in texts.items():
            blocks += [Text(f"Wording {n} of the {name}:"), Text(text.strip(), "verbatim")] if text else []
    if _has_methods(report) and report.study and report.study.instructions and not report.wordings:
        blocks += [Text("The instructions were:"), Text(report.study.instructions.strip(), "verbatim")]
    return [*blocks, *models.setups(report), *models.provenance(report)]


def missing_facts(report: Report) -> list[Block]:
    if not (missing := still_to_supply(report)):
        return []
    return [Text("The record does not hold these facts, which a paper must still supply:"), Points(missing)]


def for_card(report: Report) -> list[Block]:
    """The three above in one, without the instructions, which are in the release's own settings."""
    blocks = [Text(paragraph(report)), *models.setups(report), *models.provenance(report)]
    if missing := still_to_supply(report):
        blocks += [Text("For the authors to add:"), Points(missing)]
    return blocks


def _has_methods(report: Report) -> bool:
    return bool(report.human or report.exclusions or report.models)


def paragraph(report: Report) -> str:
    parts = (
        _who(report),
        _design(report),
        cohorts_and_arms.methods_sentences(report),
        _changes(report),
        _conduct(report),
        people.help_sentences(report),
        _choice_order(report),
        _scoring(report),
        _statistics(report),
    )
    return " ".join(sentence for part in parts for sentence in part)


def still_to_supply(report: Report) -> list[str]:
    study, facts = report.study, []
    if report.human and not report.simulated:
        facts += [
            "Who the annotators were, how they were recruited, and whether any was an author.",
            "What they were paid.",
            "Ethical approval or exemption" + ("." if study and study.consent else ", and consent."),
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


def _who(report: Report) -> list[str]:
    if not (human := report.human):
        return ["No answer by a person counts yet."]
    first, last = report.dates or ("", "")
    when = first and (f", on {first}" if first == last else f", from {first} to {last}")
    if when and report.undated:
        when += f" (but for {report.undated:,} with no date)"
    sentences = [
        f"{annotators(human.annotators, report.simulated)} gave "
        f"{count(human.answers, 'counted answer')} to {human.items:,} of the "
        f"{count(report.dataset.items, 'item')} of {title(report.dataset.credit.title)}{when}."
    ]
    if len(report.arms) > 1:
        sentences[0] = f"In the first arm, {sentences[0]}"
    if report.simulated:
        sentences.insert(0, "These answers are simulated, and say nothing about people.")
    sentences += _ways_in(report)
    if report.sharing_a_browser:
        sentences.append(shared_browsers(report.sharing_a_browser))
    for asked in report.background:
        if tally := [f"{choice} {number}" for choice, number in asked.choices.items() if number]:
            sentences.append(f"Asked “{asked.question}”, they answered: {'; '.join(tally)}.")
    return sentences


def _ways_in(report: Report) -> list[str]:
    if not (report.study and (ways := report.joined_by)):
        return []
    arms = " in all arms" if len(report.arms) > 1 else ""
    if len(ways) == 1:
        how = f"{f'Annotators{arms}' if arms else 'They'} {_WAYS_IN[next(iter(ways))]}"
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


def _design(report: Report) -> list[str]:
    if not report.human:
        return []
    if not ((study := report.study) and (filling := report.filling)):
        if report.has_study:
            return ["The study's settings are not in this record."]
        return [
            "There was no planned study in this record, so the items are not known to be a random sample."
        ]
    size = filling.items
    each = sum(study.cohort_counts.values())
    drawn = (
        "The study took in all items"
        if size == report.dataset.items
        else f"The study drew {count(size, 'item')} at random (seed {study.seed}), "
        "in proportion by subset and subtype"
    )
    limited = [cohort for cohort in study.cohorts if cohort.subsets]
    sentences = [
        f"{drawn}, and sought {'up to ' if limited else ''}{count(each, 'answer')} to each from different "
        f"annotators, with at most {count(study.items_per_annotator, 'item')} for each annotator."
    ]
    for cohort in limited:
        word = "subset" if len(cohort.subsets) == 1 else "subsets"
        sentences.append(f"The cohort “{cohort.name}” answered only the {word} {listed(cohort.subsets)}.")
    if filling.answers < filling.planned:
        arms = " in all arms" if len(report.arms) > 1 else ""
        sentences.append(f"Of the {filling.planned:,} answers planned{arms}, {filling.answers:,} count.")
    choices = "were shuffled" if study.shuffle_choices else "kept the dataset's order"
    order = f", choices {choices}," if "choice" in report.dataset.scorers else ""
    required = "an answer" if report.dataset.is_typed else "a choice"
    sentences.append(f"Items came in a random order{order} and {required} was required.")
    if report.left_out["practice"]:
        sentences.append(
            f"Annotators first had up to {count(study.practice, 'practice item')} with feedback."
        )
    if study.attention_checks:
        sentences.append(f"Their work held {count(study.attention_checks, 'instructed attention check')}.")
    if study.min_screen_width:
        sentences.append(f"Screens had to be at least {study.min_screen_width} pixels wide.")
    return [*sentences, _FEEDBACK[study.feedback], _rules(study.exclude, report.dataset.is_typed)]


def _rules(rules: ExclusionRules, is_typed: bool) -> str:
    habit = "giving one position or text" if is_typed else "picking one position"
    habits = [
        text.format(limit)
        for limit, text in (
            (rules.median_seconds_below, "a median time under {:g} s"),
            (rules.same_position_share, habit + " on {:.0%} of items or more"),
            (rules.left_tab_share, "leaving the tab on {:.0%} of items or more"),
        )
        if limit
    ]
    checks = [f"failing {count(rules.failed_checks, 'attention check')}"] if rules.failed_checks else []
    if not checks and not habits:
        return "No exclusion rule was set."
    grounds = listed(checks + habits, "or")
    judged = (
        f" Habits were judged from {ENOUGH_ANSWERS} answers, or on all of a shorter task. For someone who "
        "stopped sooner, a habit also had to pass a sign test."
        if habits
        else ""
    )
    return f"Rules set beforehand, none of which uses the key, excluded for {grounds}.{judged}"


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


def _departures(report: Report) -> list[str]:
    if not (left := report.departures):
        return []
    sentences = []
    if left.returned:
        kept = f", of whom the researcher kept {left.restored} in the analysis" if left.restored else ""
        sentences.append(f"{count(left.returned, 'annotator')} returned their Prolific submission{kept}.")
    if left.timed_out:
        sentences.append(
            f"{count(left.timed_out, 'annotator')} timed out on Prolific, which was no ground for exclusion."
        )
    return sentences


def _exclusions(report: Report) -> list[str]:
    restored = _restored(report)
    if gone := report.exclusions:
        how = listed([f"{number} {_EXCLUDED_BY.get(by, by)}" for by, number in gone.by.items()])
        arms = ", over all arms" if len(report.arms) > 1 else ""
        effect = "they gave the headline no answer"
        if back := gone.human_without:
            effect = f"with their answers, accuracy is {with_interval(back.accuracy, back.low, back.high)}"
        verb = "was" if gone.annotators == 1 else "were"
        return [f"{count(gone.annotators, 'annotator')} {verb} excluded{arms} ({how}); {effect}.", *restored]
    if not report.human:
        return restored
    returned = report.departures and report.departures.returned
    who = "Nobody else" if restored or returned else "Nobody"
    return [*restored, f"{who}{' in the study' if report.left_out['excluded'] else ''} was excluded."]


def _restored(report: Report) -> list[str]:
    if not (back := report.restored):
        return []
    sentences = []
    if overruled := back.after.get("rule"):
        effect = ""
        if rest := back.human_by_rules:
            effect = f"; without them, accuracy is {with_interval(rest.accuracy, rest.low, rest.high)}"
        sentences.append(
            f"The researcher overruled the rules to keep {count(overruled, 'annotator')}{effect}."
        )
    if others := [
        f"{number} excluded {_EXCLUDED_BY[by]}" for by, number in back.after.items() if by != "rule"
    ]:
        exempt = (
            ", to whom no rule applied from then on"
            if report.study and report.study.exclude != ExclusionRules()
            else ""
        )
        sentences.append(f"The researcher restored {listed(others)}{exempt}.")
    return sentences


def _conduct(report: Report) -> list[str]:
    sentences = [*_departures(report), *_exclusions(report)]
    if not report.human:
        return sentences
    conditions = report.conditions
    if conditions.instant_feedback and not report.study:
        sentences.append(
            f"The key was shown straight after {count(conditions.instant_feedback.answers, 'answer')}."
        )
    if time := report.seconds:
        sentences.append(
            f"The median time per item was {time.median:.1f} s "
            f"(quartiles {time.lower:.1f} and {time.upper:.1f})."
        )
    if small := conditions.small_screen:
        sentences.append(
            f"{count(small.answers, 'answer')} came from a small screen (under {SMALL_WIDTH} pixels)."
        )
    return sentences


def _choice_order(report: Report) -> list[str]:
    """An import does not say what its harness showed, so only a run with its settings is vouched for."""
    if "choice" not in report.dataset.scorers:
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


def _scoring(report: Report) -> list[str]:
    sentences = [
        f"On {count(items, 'item')} of the dataset, a typed answer {SCORERS[name].rule}."
        for name, items in report.dataset.scorers.items()
        if name != "choice"
    ]
    if any(SCORERS[name].gives_fractions for name in report.dataset.scorers):
        sentences.append("Accuracy is the mean of these scores, and “right” means the full score.")
    return sentences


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
            "A model's interval is clustered by image. A reply with no "
            f"{'answer' if report.dataset.is_typed else 'choice'} counts as wrong, and a failed call is "
            "left out."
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
