"""The Gradio pages, each in a folder with its templates, script and style."""

import inspect
from importlib import import_module
from typing import Any


def _import_gradio() -> None:
    """Gradio rewrites each component's type stubs as it loads, which takes a third of the app's start.

    It has no setting for that, but passes over a component whose file it can't find.
    """
    get_file = inspect.getfile

    def unless_component(found: Any) -> str:
        if type(found).__name__ == "ComponentMeta":
            raise OSError("No stubs are wanted.")
        return get_file(found)

    vars(inspect)["getfile"] = unless_component
    try:
        import_module("gradio")
    finally:
        vars(inspect)["getfile"] = get_file


_import_gradio()
