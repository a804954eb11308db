"""How a page is wired: no function answers a Gradio event without an access rule."""

import asyncio
import html
import inspect
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextlib import aclosing, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

import gradio as gr
from gradio.events import Dependency

from seedui.errors import SeeduiError
from seedui.ui.modules import STARTED
from seedui.ui.render import static
from seedui.web.access import Access, Viewer
from seedui.web.site import Site


def html_block(value: str = "", *, script: str | None = None, **options: Any) -> gr.HTML:
    """A place for `render`ed HTML, free of Gradio's own styles. `value` is public: every visitor gets it."""
    once_started = script and f"{STARTED}.then(() => {{\n{script}\n}});"
    return gr.HTML(value, js_on_load=once_started, apply_default_css=False, **options)


@contextmanager
def _shown_to_viewer() -> Iterator[None]:
    try:
        yield
    except SeeduiError as error:
        raise gr.Error(html.escape(str(error)), print_exception=False) from None


@dataclass(frozen=True)
class Page:
    site: Site
    tabs: gr.Tabs
    tab: gr.Tab
    header: gr.HTML

    @property
    def opened(self) -> Callable:
        """The trigger for filling a page: it fires each time that its tab is chosen."""
        return self.tab.select

    def at_news(self, seconds: float, longest_rest: float = 0) -> Callable:
        """A trigger that looks for a change this often, while this page's tab is open and showing.

        An event is costly in the browser, even one that draws nothing. So with no change it fires only
        where there is a `longest_rest`, and ever more seldom until the gap is that long.
        """
        script = f"const [seconds, longestRest] = [{seconds}, {longest_rest}];\n{static('shared/news.js')}"
        return html_block("<span></span>", script=script, elem_classes="s-ticker").change

    def every(self, seconds: float) -> Callable:
        """The same, for a page whose figures may come after the news, or that changes with time alone."""
        return self.at_news(seconds, longest_rest=30)

    def on(
        self,
        triggers: Callable | Sequence[Callable] | Dependency,
        function: Callable[..., Any],
        access: Access,
        inputs: Sequence[Any] = (),
        outputs: Sequence[Any] = (),
        *,
        with_data: bool = False,
        **options: Any,
    ) -> Any:
        """Call `function(viewer, *inputs)` for a viewer whom `access` lets in.

        The function is plain or an async generator, and may raise SeeduiError. With `with_data`, it
        also gets what the script passed to `trigger`, last. `options` go to `gr.on`.
        In place of triggers it takes the result of another `on`, and then follows that event.
        """
        site = self.site

        def arguments(request: gr.Request, event: gr.EventData, values: tuple) -> tuple:
            viewer = self.viewer(request)
            site.access.require(viewer, access)
            return (viewer, *values, event._data) if with_data else (viewer, *values)

        def plain(request: gr.Request, event: gr.EventData, *values: Any) -> Any:
            with _shown_to_viewer():
                return function(*arguments(request, event, values))

        async def streamed(request: gr.Request, event: gr.EventData, *values: Any) -> AsyncIterator[Any]:
            with _shown_to_viewer():
                given = await asyncio.to_thread(arguments, request, event, values)
                async with aclosing(function(*given)) as updates:
                    async for update in updates:
                        yield update

        guarded: Any = streamed if inspect.isasyncgenfunction(function) else plain
        guarded.access = access
        guarded.__name__ = getattr(function, "__name__", "event")
        defaults: dict[str, Any] = {
            "show_progress": "hidden",
            "concurrency_limit": None,
            "trigger_mode": "always_last",
        }
        listen = triggers.success if isinstance(triggers, Dependency) else partial(gr.on, triggers)
        return listen(guarded, list(inputs), list(outputs), api_visibility="private", **defaults | options)

    @property
    def in_turn(self) -> dict[str, Any]:
        """Options for an owner's events that draw the same blocks, so a slow one never undoes a later one."""
        return {"concurrency_id": self.tab.id, "concurrency_limit": 1}

    def viewer(self, request: gr.Request) -> Viewer:
        return self.site.access.viewer(request.headers)
