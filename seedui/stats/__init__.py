"""Pure functions on arrays. Each argument has one entry per human answer."""

from seedui.stats.intervals import baseline_interval, paired_gap

__all__ = ["baseline_interval", "paired_gap"]
