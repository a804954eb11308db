"""The Gradio app: a header, and one tab for each page."""

from typing import Any

import gradio as gr
from fastapi import FastAPI

from seedui.locales import catalogue
from seedui.ui import answer, audit, compare, data, models, results, study
from seedui.ui.events import Page, html_block
from seedui.ui.gradio_patches import leave_pyplot_alone, replaced_scripts, rest_when_idle
from seedui.ui.models import imports
from seedui.ui.modules import module_script
from seedui.ui.render import FOLDER, render, static
from seedui.web.access import Access, Viewer
from seedui.web.router import Router
from seedui.web.site import Site

_LARGEST_UPLOAD = "4gb"


def build_pages(site: Site) -> gr.Blocks:
    pages: dict[str, tuple[Access, list[Any]]] = {
        "Answer": (Access.ANYONE, [answer]),
        "Compare": (Access.BROWSE, [compare]),
        "Results": (Access.BROWSE, [results]),
        "Models": (Access.OWNER, [models, imports]),
        "Audit": (Access.OWNER, [audit]),
        "Data": (Access.OWNER, [data]),
        "Study": (Access.OWNER, [study]),
    }
    if site.study:
        pages = {"Study": pages["Study"], **pages}
    with gr.Blocks(title="seedui", analytics_enabled=False, fill_width=True) as blocks:
        header = html_block(_header(site, None), script=static("shared/header.js"))
        with gr.Tabs(selected=next(iter(pages)), elem_id="pages") as tabs:
            drawn = []
            for name, (access, modules) in pages.items():
                with gr.Tab(name, id=name, visible=access is Access.ANYONE and not site.study) as tab:
                    page = Page(site, tabs, tab, header)
                    for module in modules:
                        module.build(page)
                drawn.append(tab)

        def greet(viewer: Viewer, asked: dict[str, Any]) -> list[Any]:
            """Hiding a tab is a courtesy. The check is on each event."""
            allowed = {
                # In a study, annotators have a page of their own.
                Access.ANYONE: viewer.owner or not site.study,
                Access.BROWSE: site.access.may_browse(viewer),
                Access.OWNER: viewer.owner,
            }
            shown = [gr.Tab(visible=allowed[access]) for access, _ in pages.values()]
            wanted = (
                name for name, (access, _) in pages.items() if allowed[access] and name == asked.get("tab")
            )
            chosen = (
                gr.Tabs(selected=next(wanted, "Study" if site.study else "Answer"))
                if asked["first"]
                else gr.skip()
            )
            return [_header(site, viewer), chosen, *shown]

        page.on(header.input, greet, Access.ANYONE, outputs=[header, tabs, *drawn], with_data=True)
    # With a Space's id, Gradio adds a header that calls the Hub and Google Fonts.
    blocks.space_id = None
    return blocks


def _header(site: Site, viewer: Viewer | None) -> str:
    return render(
        "shared/header.html",
        dataset=site.dataset,
        viewer=viewer,
        gate=site.access,
        in_study=bool(site.study),
        warning=site.storage_warning if viewer and (viewer.owner or site.access.is_locked) else "",
    )


def build_app(site: Site) -> Router:
    """The whole ASGI app."""
    script = module_script("gradio-main.js", catalogue())
    head = f'<meta name="seedui-start" content="{site.start_id}">' + render("shared/frame.html")
    if not site.study:
        head += '<meta name="seedui-guests">'
    system = ("system-ui", "sans-serif")
    pages = build_pages(site)
    gradio = gr.mount_gradio_app(
        FastAPI(openapi_url=None, routes=replaced_scripts()),
        pages,
        path="/",
        root_path=site.options.root_path or None,
        theme=gr.themes.Base(
            primary_hue="blue", neutral_hue="slate", font=system, font_mono=("monospace",)
        ).set(
            button_primary_background_fill="*primary_600",
            button_primary_background_fill_hover="*primary_700",
            # The theme's own empty box can hardly be told from its panel.
            checkbox_border_width="1px",
            checkbox_border_width_dark="1px",
            checkbox_border_color="*neutral_500",
            checkbox_border_color_dark="*neutral_400",
        ),
        head=f"{head}<style>{static('shared/base.css', '*/*.css')}</style><script>{script}</script>",
        favicon_path=str(FOLDER / "shared/favicon.svg"),
        max_file_size=_LARGEST_UPLOAD,
        footer_links=[],
        run_history=False,
        ssr_mode=False,
        mcp_server=False,
        enable_monitoring=False,
        show_error=False,
        pwa=False,
    )
    rest_when_idle(pages)
    leave_pyplot_alone()
    return Router(site, gradio, answer.study_page, pages.fns)
