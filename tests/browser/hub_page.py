"""A stand-in for a Space's page on the Hub: a header over a frame that iframe-resizer may size."""

import html
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlencode, urlsplit

import pytest

from tests.support import ROOT

RESIZER = ROOT / "node_modules/iframe-resizer/js/iframeResizer.min.js"
HEADER_HEIGHT = 50

# The frame starts with no scrolling, the worse of the two cases for an app that says nothing.
_PAGE = """<!doctype html>
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<body style="margin: 0; display: flex; flex-direction: column; min-height: 100vh">
<header style="flex: none; height: {header}px; background: #ffd21e">A Space</header>
<iframe src="{app}" scrolling="no" style="flex-grow: 1; border: 0"></iframe>
<script>{resizer}</script>
<script>
  const frame = document.querySelector("iframe");
  addEventListener("message", ({{ data }}) => {{
    if (data.type === "SET_SCROLLING") frame.scrolling = data.enabled ? "yes" : "no";
  }});
  iFrameResize({{ heightCalculationMethod: "taggedElement", checkOrigin: false }}, frame);
</script>"""


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        [app] = parse_qs(urlsplit(self.path).query)["app"]
        page = _PAGE.format(header=HEADER_HEIGHT, app=html.escape(app), resizer=RESIZER.read_text("utf-8"))
        self.send_response(200)
        self.send_header("content-type", "text/html; charset=utf-8")
        self.end_headers()
        self.wfile.write(page.encode())

    def log_message(self, *_):
        pass


class HubPage(ThreadingHTTPServer):
    def __init__(self):
        if not RESIZER.exists():
            pytest.skip("iframe-resizer is not installed: run `npm ci`")
        super().__init__(("127.0.0.1", 0), _Handler)
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def around(self, app_url):
        """The page's address. It is on another site than the app, as the Hub is."""
        return f"http://localhost:{self.server_port}/?{urlencode({'app': app_url})}"
