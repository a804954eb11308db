"""A Hugging Face Hub on loopback: the part of its HTTP API that deploying and backing up use."""

import base64
import hashlib
import json
import re
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

TOKEN = "hf_loopback"
_REPO = r"(spaces|datasets)/([^/]+/[^/]+)"


class Refusal(Exception):
    def __init__(self, status, message, code="", url=None):
        self.status, self.message, self.code, self.url = status, message, code, url


@dataclass
class Repo:
    private: bool = False
    files: dict = field(default_factory=dict)
    history: list = field(default_factory=list)
    secrets: dict = field(default_factory=dict)
    variables: dict = field(default_factory=dict)
    volumes: list = field(default_factory=list)
    stages: list = field(default_factory=lambda: ["NO_APP_FILE"])

    @property
    def sha(self):
        return hashlib.sha1(str(len(self.history)).encode()).hexdigest()


def git_id(data):
    return hashlib.sha1(b"blob %d\0" % len(data) + data).hexdigest()


class Hub:
    def __init__(self):
        self.repos, self.buckets, self.changes = {}, {}, []
        self.paid, self.role, self.outcome = True, "write", "RUNNING"
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.hub = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def environment(self, home):
        return {
            "HF_ENDPOINT": self.url,
            "HF_TOKEN": TOKEN,
            "HF_HOME": str(home),
            "HF_HUB_DISABLE_TELEMETRY": "1",
        }

    def answer(self, method, path, body):
        if path == "/api/whoami-v2":
            return {"name": "ada", "orgs": [{"name": "lab"}], "auth": {"accessToken": {"role": self.role}}}
        if path == "/api/validate-yaml":
            return {}
        if path == "/api/repos/create":
            return self._create(json.loads(body))
        if match := re.fullmatch(r"/api/buckets/([^/]+/[^/]+)", path):
            return self._bucket(method, match[1], body)
        if match := re.fullmatch(rf"/{_REPO}/resolve/[^/]+/(.+)", path):
            files = self._repo(*match.groups()[:2]).files
            if match[3] not in files:
                raise Refusal(404, "Entry not found", "EntryNotFound")
            return files[match[3]]
        if match := re.fullmatch(rf"/api/{_REPO}(?:/([^/]+)(?:/(.*))?)?", path):
            return self._about_repo(method, *match.groups(), body)
        raise Refusal(404, f"no route for {method} {path}")

    def _repo(self, kind, name):
        if (kind, name) not in self.repos:
            raise Refusal(404, "Repository not found", "RepoNotFound")
        return self.repos[kind, name]

    def _create(self, asked):
        kind, name = asked["type"] + "s", f"{asked['organization']}/{asked['name']}"
        if (kind, name) in self.repos:
            raise Refusal(409, "You already created this repo", url=f"{self.url}/{kind}/{name}")
        if self.role == "read":
            raise Refusal(403, "You don't have the rights to create a repo under this namespace")
        if kind == "spaces" and not self.paid:
            raise Refusal(402, "Gradio Spaces need a subscription")
        self.repos[kind, name] = Repo(private=asked.get("visibility") == "private")
        self.changes.append(f"create {kind}")
        return {"url": f"{self.url}/{kind}/{name}"}

    def _bucket(self, method, name, body):
        if method == "POST":
            if name in self.buckets:
                raise Refusal(409, "You already created this bucket", url=f"{self.url}/buckets/{name}")
            self.buckets[name] = json.loads(body).get("visibility") == "private"
            self.changes.append("create bucket")
            return {"url": f"{self.url}/buckets/{name}"}
        if name not in self.buckets:
            raise Refusal(404, "Repository not found", "RepoNotFound")
        made = "2026-01-01T00:00:00.000Z"
        return {"id": name, "private": self.buckets[name], "createdAt": made, "size": 0, "totalFiles": 0}

    def _about_repo(self, method, kind, name, part, rest, body):
        repo = self._repo(kind, name)
        if method != "GET" and part not in ("preupload", "paths-info"):
            self.changes.append(f"{part} {kind}")
            repo.stages = ["BUILDING", self.outcome] if part in ("commit", "restart") else repo.stages
        match method, part:
            case "GET", None | "revision":
                return {
                    "id": name,
                    "private": repo.private,
                    "sha": repo.sha,
                    "siblings": [{"rfilename": path} for path in repo.files],
                    **({"host": f"https://{name.replace('/', '-')}.hf.space"} if kind == "spaces" else {}),
                }
            case _, "runtime" | "restart":
                stage = repo.stages.pop(0) if len(repo.stages) > 1 else repo.stages[0]
                return {"stage": stage, "volumes": repo.volumes, "errorMessage": "Exit code: 2"}
            case "GET", "secrets":
                return {key: {"key": key} for key in repo.secrets}
            case "GET", "variables":
                return {key: {"key": key, "value": value} for key, value in repo.variables.items()}
            case "POST", "secrets" | "variables":
                asked = json.loads(body)
                getattr(repo, part)[asked["key"]] = asked["value"]
                return {}
            case "PUT", "volumes":
                repo.volumes = json.loads(body)["volumes"]
                return {}
            case "GET", "tree":
                return _tree(repo, rest.partition("/")[2])
            case "POST", "paths-info":
                asked = unquote(body.decode())
                return [_entry(path, data) for path, data in repo.files.items() if path in asked]
            case "POST", "preupload":
                paths = [file["path"] for file in json.loads(body)["files"]]
                ids = {path: git_id(data) for path, data in repo.files.items()}
                plain = {"uploadMode": "regular", "shouldIgnore": False}
                return {"files": [{"path": path, "oid": ids.get(path), **plain} for path in paths]}
            case "POST", "commit":
                _commit(repo, body)
                return {"commitUrl": f"{self.url}/{kind}/{name}/commit/{repo.sha}", "commitOid": repo.sha}
        raise Refusal(404, f"no route for {method} {part}")


def _entry(path, data):
    return {"type": "file", "path": path, "size": len(data), "oid": git_id(data)}


def _tree(repo, folder):
    found = [_entry(path, data) for path, data in repo.files.items() if path.rpartition("/")[0] == folder]
    if folder and not found:
        raise Refusal(404, "Entry not found", "EntryNotFound")
    return found


def _commit(repo, body):
    files = dict(repo.files)
    for line in map(json.loads, body.splitlines()):
        if line["key"] == "file":
            files[line["value"]["path"]] = base64.b64decode(line["value"]["content"])
        elif line["key"] == "deletedFile" and files.pop(line["value"]["path"], None) is None:
            raise Refusal(404, "A file with this name doesn't exist", "EntryNotFound")
    repo.files = files
    repo.history.append(files)


class _Handler(BaseHTTPRequestHandler):
    def respond(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        status, headers = 200, {}
        try:
            if self.headers.get("Authorization") != f"Bearer {TOKEN}":
                raise Refusal(401, "Invalid credentials in Authorization header")
            reply = self.server.hub.answer(self.command, unquote(urlsplit(self.path).path), body)
        except Refusal as refusal:
            status, reply = refusal.status, {"error": refusal.message, "url": refusal.url}
            headers = {"X-Error-Code": refusal.code, "X-Error-Message": refusal.message}
        data = reply if isinstance(reply, bytes) else json.dumps(reply).encode()
        kind = "application/octet-stream" if isinstance(reply, bytes) else "application/json"
        self.send_response(status)
        for name, value in {**headers, "Content-Type": kind, "Content-Length": len(data)}.items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(data)

    do_GET = do_HEAD = do_POST = do_PUT = respond

    def log_message(self, *_):
        pass
