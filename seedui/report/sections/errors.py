"""Why answers were wrong: each tag's share of a model's errors, and of people's."""

from seedui.analysis.errors import ErrorShares, TagShare
from seedui.analysis.summary import Report
from seedui.errors import SeeduiError
from seedui.report.document import Axis, Block, Forest, Mark, Panel, Plot, Table, TableRow, Text
from seedui.wording import count, listed, percent

_MOST_PLOTTED_ROWS = 40
_SHARE = Axis("Share of errors (%)", (0, 25, 50, 75, 100))


def section(report: Report) -> list[Block]:
    if not report.errors:
        return []
    if not report.errors.groups:
        return [Text(" ".join(_left_out(report)), "note")]
    return [table(report), plot(report)]


def _groups(report: Report) -> list[ErrorShares]:
    if not (report.errors and report.errors.groups):
        raise SeeduiError("No error has a tag yet. Tag some on the Compare tab, or use `seedui tags import`.")
    return list(report.errors.groups)


def _label(group: ErrorShares) -> str:
    return f"{group.name} (picked)" if group.basis == "picked" else group.name


def table(report: Report) -> Table:
    groups = _groups(report)
    rows = [
        TableRow(
            [
                _label(group),
                *(percent(each.share).rstrip("%") for each in group.shares),
                f"{group.errors:,}",
                f"{group.tagged:,}",
            ],
            intervals=[*map(_bounds, group.shares), None, None],
        )
        for group in groups
    ]
    header = ["", *(each.tag for each in groups[0].shares), "Errors", "Tagged"]
    caption = "Why answers were wrong: each tag's share of the tagged errors (%), with 95% intervals."
    notes = [*_basis(groups), *_left_out(report)]
    if any(group.shares[0].low is None for group in groups):
        notes.append("Errors on one image, or people's from one annotator, give no interval.")
    return Table(caption, header, rows, notes=notes, is_main=True, label="errors")


def _bounds(share: TagShare) -> tuple[float, float] | None:
    return None if share.low is None or share.high is None else (share.low, share.high)


def _basis(groups: list[ErrorShares]) -> list[str]:
    sentences = {
        "all": "For {}, every error is tagged.",
        "sample": "For {}, the tagged errors are a random sample.",
        "picked": "For {}, the tagged errors were picked, not drawn at random, so the shares and their "
        "intervals may not hold for the other errors.",
    }
    found = [
        sentence.format(listed(names))
        for basis, sentence in sentences.items()
        if (names := [_in_sentence(each) for each in groups if each.basis == basis])
    ]
    return found + [
        f"The sample for {_in_sentence(each)} has {count(each.untagged, 'error')} still to tag, "
        "and the intervals allow for any tag there."
        for each in groups
        if each.untagged
    ]


def _in_sentence(group: ErrorShares) -> str:
    return group.name if group.is_model else group.name.lower()


def _left_out(report: Report) -> list[str]:
    assert report.errors
    ungraded = sum(each.ungraded for each in report.errors.groups)
    parts = [
        f"{count(number, noun)} {which}".strip()
        for number, noun, which in (
            (ungraded, "ungraded answer", ""),
            (report.errors.outside_sample, "tag", "on errors outside the sample"),
            (report.errors.not_errors, "tag", "on answers that are not counted, or no longer wrong"),
        )
        if number
    ]
    return [f"Left out: {'; '.join(parts)}."] if parts else []


def plot(report: Report) -> Plot:
    everyone = _groups(report)
    used = {each.tag for group in everyone for each in group.shares if each.errors}
    groups = everyone[: max(1, _MOST_PLOTTED_ROWS // (len(used) + 1))]
    panels = [
        Panel(
            f"{_label(group)}, n = {group.tagged:,}",
            [_mark(group, each) for each in group.shares if each.tag in used],
            None,
        )
        for group in groups
    ]
    caption = ["Why answers were wrong, with 95% intervals.", *_basis(groups)]
    if len(groups) < len(everyone):
        caption.append(f"The table has {len(everyone) - len(groups)} more.")
    return Plot("errors", " ".join(caption), Forest(_SHARE, panels, is_compact=True))


def _mark(group: ErrorShares, share: TagShare) -> Mark:
    low, high = (None if each is None else 100 * each for each in (share.low, share.high))
    figures = percent(share.share), f"{share.errors:,} of {group.tagged:,}"
    return Mark(share.tag, 100 * share.share, low, high, *figures, "model" if group.is_model else "people")
