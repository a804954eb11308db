"""A loopback server that speaks the download protocols of the Hugging Face Hub and of ModelScope."""

import hashlib
import json
import re
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote, urlsplit

COMMIT = "c" * 40


class Hubs(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.repos = {}
        self.commits = {}
        self.cards = {}
        self.gated = set()
        self.modelscope = {}
        self.requests = []
        self.cuts = 0
        """How many ModelScope downloads to break off half way."""
        self.garbled = False
        self.silent = ""
        """Paths that start with this get no answer."""
        self.delay = 0
        """Seconds that each reply takes."""
        self.outages = 0
        """How many times each path answers 503 before it works."""
        self.limits_anonymous = False
        self.tokens = set()
        """The service and the Authorization header of each request that had one."""
        self.closing = threading.Event()
        # As on the Hub, large files come from another origin.
        self.storage = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self.hubs = self.storage.hubs = self
        for server in (self, self.storage):
            threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()

    def publish(self, repo, files, commit=COMMIT, **card):
        self.repos[repo], self.commits[repo], self.cards[repo] = files, commit, card

    def environment(self, home):
        return {
            "HF_ENDPOINT": self.url,
            "MODELSCOPE_ENDPOINT": self.url,
            "HF_HOME": str(home),
            "HF_HUB_CACHE": str(home / "hub"),
            "HF_ASSETS_CACHE": str(home / "assets"),
            "HF_HUB_OFFLINE": "0",
            "HF_HUB_DISABLE_TELEMETRY": "1",
            "HF_TOKEN": "",
        }

    def close(self):
        self.closing.set()
        for server in (self, self.storage):
            server.shutdown()
            server.server_close()


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def do_GET(self):
        hubs = self.server = self.server.hubs
        url = urlsplit(self.path)
        path, query = unquote(url.path), {name: values[0] for name, values in parse_qs(url.query).items()}
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        hubs.requests.append((path, self.headers.get("Range")))
        service = "storage" if path.startswith("/storage") else "modelscope" if "/api/v1/" in path else "hub"
        if token := self.headers.get("Authorization"):
            hubs.tokens.add((service, token))
        time.sleep(hubs.delay)
        if hubs.silent and path.startswith(hubs.silent):
            hubs.closing.wait()
        elif sum(asked == path for asked, _ in hubs.requests) <= hubs.outages:
            self._send(503)
        elif hubs.limits_anonymous and service == "hub" and not token:
            self._send(429, headers={"RateLimit": '"resolvers";r=0;t=300'})
        elif match := re.fullmatch(r"/api/v1/datasets/([^/]+/[^/]+)/repo(/tree)?", path):
            self._modelscope(hubs.modelscope.get(match[1]), match[2], query)
        elif match := re.fullmatch(r"/storage/([^/]+/[^/]+)/(.+)", path):
            self._file(hubs.repos[match[1]][match[2]])
        elif match := re.fullmatch(r"(?:/api)?/datasets/([^/]+/[^/]+)(?:/([\w-]+)/([^/]+)/?(.*))?", path):
            self._hub(*match.groups(), query)
        else:
            self._send(404)

    do_HEAD = do_POST = do_GET

    def _hub(self, repo, action, revision, name, query):
        if repo not in self.server.repos:
            return self._send(401, headers={"X-Error-Code": "RepoNotFound"})
        if repo in self.server.gated and action == "resolve" and name != "README.md":
            return self._send(401, headers={"X-Error-Code": "GatedRepo"})
        files, commit = self.server.repos[repo], self.server.commits[repo]
        if revision not in (None, "main", commit):
            return self._send(404, headers={"X-Error-Code": "RevisionNotFound"})
        entries = {
            path: {"type": "file", "path": path, "size": len(data), "oid": hashlib.sha1(data).hexdigest()}
            for path, data in files.items()
        }
        for folder in {path.rpartition("/")[0] for path in files} - {""}:
            entries[folder] = {"type": "directory", "path": folder, "size": 0, "oid": COMMIT}
        if action in (None, "revision"):
            siblings = [{"rfilename": path} for path in files]
            return self._json(
                {"id": repo, "sha": commit, "siblings": siblings, "cardData": self.server.cards[repo]}
            )
        if action == "paths-info":
            return self._json([entries[path] for path in parse_qs(self.body)["paths"] if path in entries])
        if name and name not in entries:
            return self._send(404, headers={"X-Error-Code": "EntryNotFound", "X-Repo-Commit": commit})
        if action == "tree":
            deep = query.get("recursive", "").lower() == "true"
            inside = [path for path in entries if not name or path.startswith(f"{name}/")]
            return self._json([entries[path] for path in inside if deep or path.rpartition("/")[0] == name])
        headers = {"X-Repo-Commit": commit, "ETag": f'"{entries[name]["oid"]}"'}
        if not name.endswith((".zip", ".parquet")):
            return self._file(files[name], headers)
        # A large file is a redirect to storage.
        headers |= {
            "Location": f"http://127.0.0.1:{self.server.storage.server_port}/storage/{repo}/{name}",
            "X-Linked-Etag": f'"{hashlib.sha256(files[name]).hexdigest()}"',
            "X-Linked-Size": len(files[name]),
        }
        self._send(302, headers=headers)

    def _modelscope(self, files, tree, query):
        if files is None:
            return self._send(404)
        if tree:
            size, page = int(query["PageSize"]), int(query["PageNumber"])
            entries = [{"Path": "data", "Type": "tree", "Size": 0, "Sha256": ""}] + [
                {"Path": path, "Type": "blob", "Size": len(data), "Sha256": hashlib.sha256(data).hexdigest()}
                for path, data in files.items()
            ]
            return self._json({"Code": 200, "Data": {"Files": entries[(page - 1) * size : page * size]}})
        data = files[query["FilePath"]]
        cut = self.server.cuts > 0 and self.headers.get("Range") != "bytes=0-0"
        self.server.cuts -= cut
        self._file(data[::-1] if self.server.garbled else data, cut=cut)

    def _file(self, data, headers=None, cut=False):
        if not (span := re.fullmatch(r"bytes=(\d+)-(\d*)", self.headers.get("Range", ""))):
            return self._send(200, data, headers, cut)
        start, end = int(span[1]), min(int(span[2] or len(data)), len(data) - 1)
        headers = {**(headers or {}), "Content-Range": f"bytes {start}-{end}/{len(data)}"}
        self._send(206, data[start : end + 1], headers, cut)

    def _json(self, value):
        self._send(200, json.dumps(value).encode(), {"Content-Type": "application/json"})

    def _send(self, status, body=b"", headers=None, cut=False):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **(headers or {})}.items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body[: len(body) // 2] if cut else body)
