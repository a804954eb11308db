"""The baseline in one line, for those who follow a study while it runs."""

from seedui.report.summary import headline
from seedui.report.wording import baseline_name, count, percent, span
from seedui.store import Snapshot


def baseline_sentence(snapshot: Snapshot) -> str:
    if not (found := headline(snapshot)):
        return "No answer counts toward the baseline yet."
    interval = (
        "too little data for an interval"
        if found.low is None
        else f"95% interval {span(found.low, found.high)}"
    )
    return (
        f"{baseline_name(found.simulated)} so far: {percent(found.accuracy)} ({interval}), from "
        f"{count(found.answers, 'answer')} by {count(found.annotators, 'annotator')} on {count(found.items, 'item')}."
    )
