"""What the report says of signs that annotators had a model's help."""

from seedui.analysis.summary import Report
from seedui.report.document import Block, Section, Table, TableRow, Text
from seedui.stats.shared_mistakes import LEVEL
from seedui.wording import NOTHING, annotators, p_value, with_interval

_CAUTION = (
    "A flag is no proof, and excludes nobody: the test looks at the key. It can't see help from a model that "
    "is not stored here, unless that model makes much the same mistakes as one that is."
)


def sections(report: Report) -> list[Section]:
    """It names people, so it is for the owner."""
    people = [each for each in report.annotators if each.signs.notes]
    if not people:
        return []
    tested, watched = (any(getattr(each, name) for each in people) for name in ("model_match", "page_signs"))
    rows = []
    for each in people:
        evidence = [NOTHING] * 5
        if match := each.model_match:
            shared = f"{match.shared:,} of {match.mistakes:,}"
            evidence = [
                match.model,
                "yes" if match.flagged else "no",
                shared,
                f"{match.expected:.1f}",
                p_value(match.p_value),
            ]
        name = each.name + ("" if each.group == "headline" else f" ({each.group})")
        rows.append(TableRow([name, *[each.signs.seen_by_page or NOTHING] * watched, *evidence * tested]))
    header = [
        "Annotator",
        *["The page saw"] * watched,
        *["Most like", "Flagged", "Shared", "Expected", "P"] * tested,
    ]
    caption = "Annotators with a sign of a model's help."
    if tested:
        caption += (
            " Shared is how many of the model's wrong answers they gave too, and Expected how many others as "
            "accurate would. P is adjusted for the number of models."
        )
    blocks: list[Block] = [Text(found)] if (found := _outcome(report)) else []
    blocks.append(Table(caption, header, rows, labels=1 + watched + 2 * tested))
    return [Section("Model help", [*blocks, Text(_CAUTION, "note")])]


def sentences(report: Report) -> list[str]:
    found = []
    if report.model_help:
        found.append(
            "Each annotator was tested for giving a compared model's wrong answers more often than others "
            f"did, at p < {LEVEL} over all models."
        )
        found.append(_outcome(report))
    if report.study and report.study["watch_page"]:
        found.append("The page recorded pasted answers, copied questions and scripted browsers.")
    return found


def _outcome(report: Report) -> str:
    if not ((found := report.model_help) and (human := report.human)):
        return ""
    whom = f"of the {annotators(found.tested, report.simulated)} tested" + " in the first arm" * (
        len(report.arms) > 1
    )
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
