"""One reader for each form that results come in."""

from collections.abc import Iterable, Iterator, Mapping, Set
from pathlib import PurePath
from typing import Protocol

from seedui.items.tables import Row
from seedui.results.files import File
from seedui.results.forms import evalscope, lmms_eval, vlmevalkit
from seedui.results.run import Reported, Run


class Harness(Protocol):
    """What a harness's module has. `names` are a table's columns, or a JSON object's fields."""

    NAME: str
    VERDICTS: str
    """Where its verdicts are, for someone who imported the files without them."""

    def is_results(self, names: Set[str]) -> bool: ...
    def is_report(self, names: Set[str]) -> bool: ...
    def read_results(self, file: File, rows: Iterable[Row]) -> Run: ...
    def read_report(self, file: File, row: Row) -> Iterator[Reported]: ...
    def report_pattern(self, path: PurePath) -> str:
        """A glob for the reports of a results file, from its folder. Empty where there can be none."""


_ALL: tuple[Harness, ...] = (evalscope, lmms_eval, vlmevalkit)
HARNESSES: Mapping[str, Harness] = {harness.NAME: harness for harness in _ALL}
