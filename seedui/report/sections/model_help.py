"""What the report says of signs that annotators had a model's help."""

from seedui.analysis.people import Annotator
from seedui.analysis.summary import Report
from seedui.report.document import Block, Table, TableRow, Text
from seedui.stats.shared_mistakes import LEVEL
from seedui.wording import NOTHING, annotators, p_value, with_interval

_CAUTION = (
    "A flag is no proof, and excludes nobody: the test looks at the key. It can't see help from a model that "
    "is not stored here, unless that model makes much the same mistakes as one that is."
)


def signs(report: Report) -> list[Block]:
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
    blocks: list[Block] = [Text(found)] if (found := _outcome(report)) else []
    return [*blocks, Table(caption, header, [TableRow(row) for row in rows], labels), Text(_CAUTION, "note")]


def _evidence(person: Annotator) -> list[str]:
    if not (match := person.model_match):
        return [NOTHING] * 5
    flagged, shared = "yes" if match.flagged else "no", f"{match.shared:,} of {match.mistakes:,}"
    return [match.model, flagged, shared, f"{match.expected:.1f}", p_value(match.p_value)]


def methods_sentences(report: Report) -> list[str]:
    found = []
    if report.model_help:
        found.append(
            "Each annotator was tested for giving a compared model's wrong answers more often than others "
            f"did, at p < {LEVEL} over all models."
        )
        found.append(_outcome(report))
    if report.study and report.study.watch_page:
        found.append("The page recorded pasted answers, copied questions and scripted browsers.")
    return found


def _outcome(report: Report) -> str:
    if not ((found := report.model_help) and (human := report.human)):
        return ""
    whom = f"of the {annotators(found.tested, report.simulated)} tested"
    if len(report.arms) > 1:
        whom += " in the first arm"
    if not found.flagged:
        return f"Not one {whom} was flagged."
    fate = "was flagged, and still counts" if found.flagged == 1 else "were flagged, and still count"
    text = f"{found.flagged:,} {whom} {fate}."
    if rest := found.human_without:
        text += (
            f" Accuracy is {with_interval(human.accuracy, human.low, human.high)} with them, and "
            f"{with_interval(rest.accuracy, rest.low, rest.high)} without."
        )
    return text
