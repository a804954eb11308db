"""The field for the scale of a model's clicks, which shows only where some item is answered by one."""

import gradio as gr

from seedui.ui.events import Page
from seedui.web.access import Access, Viewer

_SCALES = [
    ("Not set", ""),
    ("The image's pixels", "pixels"),
    ("From 0 to 1", "1"),
    ("From 0 to 1000", "1000"),
]


def scale_field(page: Page, hint: str) -> gr.Dropdown:
    field = gr.Dropdown(
        _SCALES, value="", label="Scale of its points", info=hint, filterable=False, visible=False
    )

    def offer_scale(viewer: Viewer) -> gr.Dropdown:
        return gr.Dropdown(visible="point" in page.site.dataset.scorers)

    page.on(page.opened, offer_scale, Access.OWNER, outputs=[field])
    return field
