"""The record as a pandas DataFrame."""

import os
from pathlib import Path

import pandas as pd

from seedui.analysis import log
from seedui.cli.flags import Location
from seedui.cli.report import open_store
from seedui.errors import SeeduiError
from seedui.store.database import default_file

_NULLABLE = {"int64": "Int64", "bool": "boolean", "float64": "float64", "string": "string"}


def load_responses(
    state: str | os.PathLike[str] = "seedui-data",
    *,
    data: str | os.PathLike[str] | None = None,
    database: str | None = None,
) -> pd.DataFrame:
    """Every response, with the columns of the downloaded `responses.csv`. The arguments are the flags'.

    Ids and answers stay text, `answered_at` is a time in UTC, and an empty cell is missing.
    """
    folder = Path(state).expanduser()
    if not database and not (file := default_file(folder)).is_file():
        raise SeeduiError(f"{folder} holds no record. Name the state folder, which has {file.name} in it.")
    with open_store(Location(os.fspath(data) if data else None, folder, database)) as store:
        rows = log.download_rows(store)
        cells = [[None if row[name] == "" else row[name] for name in log.COLUMNS] for row in rows]
    frame = pd.DataFrame(cells, columns=list(log.COLUMNS), dtype=object)
    frame = frame.astype({name: _NULLABLE[kind] for name, kind in log.COLUMN_TYPES.items()})
    return frame.assign(answered_at=pd.to_datetime(frame["answered_at"], utc=True, format="ISO8601"))
