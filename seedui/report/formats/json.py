"""Every figure, for programs."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from seedui.analysis.summary import Report
from seedui.report.sections import methods
from seedui.report.sections.findings import findings
from seedui.report.sections.main_table import MainTable, main_table


def _fields(value: Any) -> dict[str, Any]:
    # A person's id can be worked out from their Prolific id.
    fields = {name: each for name, each in vars(value).items() if name != "responder_id"}
    return {"name": fields["name"], **fields} if "name" in fields else fields


def render(report: Report, figures: Path | None, models: Sequence[str]) -> str:
    main = main_table(report, models)
    whole = {
        "main_table": main,
        "findings": findings(report, main),
        **vars(report),
        "methods": methods.paragraph(report),
        "still_to_supply": methods.still_to_supply(report),
    }
    # Indenting would take the encoder off its fast path, so each top-level key gets one line.
    lines = (
        f"  {json.dumps(name)}: {json.dumps(value, default=_fields, allow_nan=False)}"
        for name, value in whole.items()
    )
    return "{\n" + ",\n".join(lines) + "\n}\n"


def table(report: Report, main: MainTable) -> str:
    return json.dumps(main, default=_fields, allow_nan=False, indent=2) + "\n"
