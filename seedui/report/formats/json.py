"""Every figure, for programs."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from seedui.analysis.protocol import settings_json
from seedui.analysis.summary import Report
from seedui.report.document import Table
from seedui.report.sections import methods
from seedui.report.sections.main_table import main_table
from seedui.report.sections.opening import findings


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
        # The title may say "human baseline" of a simulated run.
        "study": settings_json(report.study, without={"title"}),
        "about": report.about.model_dump(),
        "methods": methods.prose(report),
        "still_to_supply": methods.still_to_supply(report),
    }
    # Indenting would take the encoder off its fast path, so each top-level key gets one line.
    lines = (
        f"  {json.dumps(name)}: {json.dumps(value, default=_fields, allow_nan=False)}"
        for name, value in whole.items()
    )
    return "{\n" + ",\n".join(lines) + "\n}\n"


def table(shown: Table, figures: object) -> str:
    return json.dumps(figures, default=_fields, allow_nan=False, indent=2) + "\n"
