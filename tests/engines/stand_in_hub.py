"""As much of the Hugging Face hub as a download needs."""

import hashlib
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

COMMIT = "0123456789abcdef0123456789abcdef01234567"


class StandInHub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.repositories = {}  # name: folder
        self.refusal = 403  # the status for every other name; None hangs up
        self.requests = []

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(f"{self.command} {self.path}")
        body = self._find(self.path.partition("?")[0])
        if body is None and self.server.refusal is None:
            return
        self.send_response(self.server.refusal if body is None else 200)
        body = body or b""
        self.send_header("Content-Length", str(len(body)))
        self.send_header("ETag", hashlib.sha1(body).hexdigest())
        self.send_header("X-Repo-Commit", COMMIT)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    def do_HEAD(self):
        self.do_GET()

    def _find(self, path):
        for name, folder in self.server.repositories.items():
            files = sorted(file for file in folder.iterdir() if file.is_file())
            if path.startswith(f"/api/models/{name}/tree/"):
                return json.dumps([_describe(file) for file in files]).encode()
            if path.startswith(f"/api/models/{name}"):
                siblings = [{"rfilename": file.name} for file in files]
                return json.dumps({"id": name, "sha": COMMIT, "siblings": siblings}).encode()
            if wanted := re.fullmatch(f"/{name}/resolve/[^/]+/(.+)", path):
                return (folder / wanted[1]).read_bytes()
        return None

    def log_message(self, *_):
        pass


def _describe(file):
    digest = hashlib.sha1(file.read_bytes()).hexdigest()
    return {"type": "file", "path": file.name, "size": file.stat().st_size, "oid": digest}
