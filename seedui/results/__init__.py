"""Readers of harness output and of responses CSVs."""

from seedui.results.importing import import_results
from seedui.results.recorded import add_recorded_replies
from seedui.results.summary import Summary

__all__ = ["Summary", "add_recorded_replies", "import_results"]
