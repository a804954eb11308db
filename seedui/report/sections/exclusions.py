"""The methods' sentences on who left, who was excluded, by which rules, and what that changed."""

from seedui.analysis.summary import Report
from seedui.study.people.quality import ENOUGH_ANSWERS
from seedui.study.settings import ExclusionRules
from seedui.wording import count, listed, score_in_words

_EXCLUDED_BY = {
    "rule": "by rule",
    "owner": "by the researcher's decision",
    "import": "before import",
    "return": "for a returned submission",
    "unverified": "for having no submission on Prolific",
}


def rule_sentences(report: Report) -> list[str]:
    if not (report.human and report.study):
        return []
    rules = report.study.exclude
    habit = "giving one position or text" if report.dataset.is_typed else "picking one position"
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
        return ["No exclusion rule was set."]
    grounds = listed(checks + habits, "or")
    judged = (
        f" Habits were judged from {ENOUGH_ANSWERS} answers, or on all of a shorter task. For someone who "
        "stopped sooner, a habit also had to pass a sign test."
        if habits
        else ""
    )
    return [f"Grounds for exclusion were set beforehand, and none uses the key: {grounds}.{judged}"]


def departure_sentences(report: Report) -> list[str]:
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


def outcome_sentences(report: Report) -> list[str]:
    restored = _restored(report)
    if gone := report.exclusions:
        how = listed([f"{number} {_EXCLUDED_BY.get(by, by)}" for by, number in gone.by.items()])
        arms = ", over all arms" if len(report.arms) > 1 else ""
        effect = "they gave the headline no answer"
        if back := gone.human_without:
            effect = f"with their answers, accuracy is {score_in_words(back)}"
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
            effect = f"; without them, accuracy is {score_in_words(rest)}"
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
