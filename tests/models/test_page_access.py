import gradio as gr

from seedui.models.configured import Endpoints
from seedui.models.endpoints import Endpoint
from seedui.ui import models
from seedui.ui.events import Page, html_block
from seedui.web.access import Access
from seedui.web.site import Options, Site
from seedui.workspace import Workspace


def test_every_event_is_the_owners_and_the_public_layout_names_no_endpoint(store):
    endpoint = Endpoint(model="private-model", api_url="http://private.invalid/v1", api_key="sk-private")
    site = Site(Workspace(store), Options(), Endpoints([endpoint]))
    with gr.Blocks(analytics_enabled=False) as blocks, gr.Tabs() as tabs, gr.Tab("Models") as tab:
        models.build(Page(site, tabs, tab, html_block()))
    assert {event.fn.access for event in blocks.fns.values() if event.fn} == {Access.OWNER}
    assert "private" not in str(blocks.get_config_file()["components"])
