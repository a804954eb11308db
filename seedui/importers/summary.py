"""What an import did."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from seedui import wording
from seedui.analysis.baseline import Tally
from seedui.wording import accuracy

ALREADY = "already here"
_LISTED = 20


@dataclass(frozen=True)
class ImportedResponder:
    """One responder's part of the files."""

    responder_id: str
    name: str
    kind: str
    added: int
    skipped: Mapping[str, int]
    """How many rows, for each reason."""
    harness: str = ""
    simulated: bool = False
    score: Tally | None = None
    """A model's score on the rows of these files, by seedui's reading of its replies."""
    harness_score: Tally | None = None
    reported_score: float | None = None
    """The share in the harness's own report."""
    more_scores: Sequence[str] = ()
    """On a mean over groups, and on rotations and repeats, whose rows `added` and `skipped` count too."""

    @property
    def outcome(self) -> str:
        origin = f", from {self.harness}" if self.harness else ""
        skipped = f", {_reasons(self.skipped)}" if self.skipped else ""
        return f"({'simulated' if self.simulated else self.kind}{origin}): {self.added:,} added{skipped}"

    @property
    def scores(self) -> list[str]:
        lines = []
        if self.harness_score:
            reported = "" if self.reported_score is None else f"; its report says {self.reported_score:.1%}"
            lines.append(f"harness score: {_share(self.harness_score)}{reported}")
        elif self.reported_score is not None:
            lines.append(f"its report says {self.reported_score:.1%}")
        if self.score:
            lines.append(f"seedui's reading: {_share(self.score)}")
        return [*lines, *self.more_scores]


@dataclass(frozen=True)
class Summary:
    responders: tuple[ImportedResponder, ...]
    notes: tuple[str, ...]

    @property
    def added(self) -> int:
        return sum(each.added for each in self.responders)

    @property
    def skipped(self) -> Mapping[str, int]:
        total: Counter[str] = Counter()
        for each in self.responders:
            total.update(each.skipped)
        return total

    @property
    def headline(self) -> str:
        skipped = (
            f" Skipped {sum(self.skipped.values()):,}: {_reasons(self.skipped)}." if self.skipped else ""
        )
        return f"Added {wording.count(self.added, 'response')}.{skipped}"

    @property
    def listed(self) -> list[ImportedResponder]:
        """Every model, and the people if they are few enough to read."""
        models = [each for each in self.responders if each.kind == "model"]
        return list(self.responders) if len(self.responders) - len(models) <= _LISTED else models

    @property
    def unlisted(self) -> int:
        return len(self.responders) - len(self.listed)

    def __str__(self) -> str:
        lines = [self.headline]
        for each in self.listed:
            lines += [f"  {each.name} {each.outcome}", *(f"    {line}" for line in each.scores)]
        if self.unlisted:
            lines.append(f"  {self.unlisted:,} people")
        return "\n".join((*lines, *self.notes))


def _share(tally: Tally) -> str:
    return f"{tally.counts} ({accuracy(tally)})"


def _reasons(skipped: Mapping[str, int]) -> str:
    return ", ".join(f"{count:,} {reason}" for reason, count in skipped.items())
