"""Imported once by the process that `tests.forks` forks: all that a command would spend its time loading."""

import gc
from importlib import import_module

gc.disable()
LIBRARIES = ("alembic.command", "matplotlib.figure", "openai", "pyarrow.parquet", "scipy.stats")
for name in ("seedui.cli.serve", "seedui.ui.server", *LIBRARIES):
    import_module(name)
import_module("seedui.cli.main").build()
# A fork's collector then leaves these objects alone, and their pages stay shared.
gc.freeze()
gc.enable()
