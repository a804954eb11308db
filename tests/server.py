"""The real app in a process of its own, and a person who answers over HTTP."""

import re
import socket
import subprocess
import sys
from pathlib import Path
from urllib.parse import quote

import httpx

from tests.support import ROOT, clean_environment, eventually, read_log

PASSWORD = "the owner's password"


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Server:
    """`python app.py FLAGS`, with its state in `folder/state`. It can be stopped and started on one port.

    `url` and `client()` are a visitor's. `owner_link` and `owner_client()` are the owner's.
    """

    def __init__(self, folder, *flags, data="sample", study=None, **environment):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.state, self.port = self.folder / "state", free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.flags = ["--state", self.state, "--port", self.port, *(["--data", data] if data else []), *flags]
        if study is not None:
            (self.folder / "study.toml").write_text(study, encoding="utf-8")
            self.flags += ["--study", self.folder / "study.toml"]
            environment.setdefault("SEEDUI_PASSWORD", PASSWORD)
        self.environment = clean_environment(**environment)
        self.process = None

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()

    def launch(self):
        with open(self.folder / "server.log", "ab") as log:
            command = [sys.executable, ROOT / "app.py", *self.flags]
            self.process = subprocess.Popen(
                list(map(str, command)), stdout=log, stderr=log, env=self.environment, cwd=self.folder
            )

    def start(self):
        self.launch()
        try:
            eventually(self._ready, 120)
        except BaseException:
            self.kill()
            raise
        return self

    def _ready(self):
        assert self.process.poll() is None, self.output
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def stop(self):
        self.process.terminate()
        try:
            self.process.wait(60)
        finally:
            self.kill()

    def kill(self):
        self.process.kill()
        self.process.wait()

    @property
    def output(self):
        return (self.folder / "server.log").read_text(encoding="utf-8")

    def human_rows(self, count):
        """People's rows of responses.csv, once there are at least `count`."""

        def rows():
            found = [row for row in read_log(self.state) if row["responder_kind"] == "human"]
            return len(found) >= count and [found]

        return eventually(rows)[0]

    def client(self, **headers):
        return httpx.Client(base_url=self.url, headers=headers, timeout=60, verify=False)

    @property
    def owner_secret(self):
        """The password, or the token in the last owner's link that the app printed."""
        password = self.environment.get("SEEDUI_PASSWORD")
        return password or eventually(lambda: re.findall(r"#owner=(\S+) ", self.output))[-1]

    @property
    def owner_link(self):
        return f"{self.url}/owner#owner={quote(self.owner_secret)}"

    def owner_client(self, **headers):
        with self.client() as client:
            reply = client.post("/api/v1/sign-in", json={"password": self.owner_secret})
        return self.client(**headers, **{"x-seedui-owner": reply.json()["owner_token"]})


class Person:
    """Joins through `client`, which is an httpx client or Starlette's test client."""

    def __init__(self, client, name="Tester", headers=None, **application):
        self.client = client
        reply = client.post("/api/v1/join", json={"name": name, **application}, headers=headers)
        assert reply.status_code == 200, reply.text
        self.token, self.link = reply.json()["token"], reply.json()["link"]
        self.headers = {"authorization": f"Bearer {self.token}", **(headers or {})}

    def get(self, route, **query):
        return self.client.get(f"/api/v1/{route}", params=query, headers=self.headers)

    def post(self, route, **body):
        return self.client.post(f"/api/v1/{route}", json=body, headers=self.headers)

    def next(self, count=1, **query):
        reply = self.get("next", count=count, **query)
        assert reply.status_code == 200, reply.text
        return reply.json()

    def answer(self, item, choice="A", **more):
        reply = self.post("answers", ticket=item["ticket"], choice=choice, **more)
        assert reply.status_code == 200, reply.text
        return reply.json()

    def work(self, most=10**6, choose=lambda item: "A", **more):
        """Answer until there is nothing left, or `most` are answered. Returns the replies."""
        replies = []
        while len(replies) < most and (items := self.next(min(most - len(replies), 20))["items"]):
            replies += [self.answer(item, choose(item), **more) for item in items]
        return replies
