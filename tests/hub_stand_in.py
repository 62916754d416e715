"""A loopback server that answers the Hub client's uploads and downloads."""

import base64
import hashlib
import json
import re
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlparse


class Hub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.files, self.private, self.large = {}, {}, {}


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *ignored):
        pass

    def answer(self, content, status=200, **headers):
        body = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for name, value in {"Content_Length": len(body), **headers}.items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        self.wfile.write(b"" if self.command == "HEAD" else body)

    def body(self):
        return self.rfile.read(int(self.headers["Content-Length"]))

    def do_POST(self):
        hub, path, body = self.server, urlparse(self.path).path, self.body()
        if path == "/api/repos/create":
            asked = json.loads(body)
            repo = f"{asked['organization']}/{asked['name']}"
            hub.private.setdefault(repo, asked.get("visibility") == "private" or bool(asked.get("private")))
            self.answer({"url": f"{hub.url}/{repo}"})
        elif "/preupload/" in path:
            names = [file["path"] for file in json.loads(body)["files"]]
            modes = {name: "lfs" if name.endswith(".safetensors") else "regular" for name in names}
            self.answer({"files": [{"path": name, "uploadMode": modes[name], "shouldIgnore": False} for name in names]})
        elif path.endswith("/objects/batch"):
            objects = json.loads(body)["objects"]
            self.answer(
                {"objects": [one | {"actions": {"upload": {"href": f"{hub.url}/{one['oid']}"}}} for one in objects]}
            )
        elif match := re.fullmatch("/api/models/(.+)/commit/main", path):
            for entry in map(json.loads, body.splitlines()[1:]):
                file = entry["value"]
                content = hub.large[file["oid"]] if entry["key"] == "lfsFile" else base64.b64decode(file["content"])
                hub.files.setdefault(match[1], {})[file["path"]] = content
            self.answer({"commitUrl": f"{hub.url}/{match[1]}/commit/{'a' * 40}", "commitOid": "a" * 40})
        else:
            self.answer({})

    def do_PUT(self):
        self.server.large[self.path[1:]] = self.body()
        self.answer({})

    def do_GET(self):
        hub, path = self.server, urlparse(self.path).path
        if match := re.fullmatch(r"/api/models/([^/]+/[^/]+)(/tree/.*|/revision/.*)?", path):
            files = hub.files.get(match[1], {})
            tree = [{"type": "file", "path": name, "size": len(files[name]), "oid": "a" * 40} for name in files]
            about = {"id": match[1], "sha": "a" * 40, "private": hub.private.get(match[1])}
            self.answer(tree if "/tree/" in path else about | {"siblings": [{"rfilename": name} for name in files]})
            return
        match = re.fullmatch(r"/([^/]+/[^/]+)/resolve/[^/]+/(.+)", path)
        if match and (content := hub.files.get(match[1], {}).get(match[2])) is not None:
            self.answer(content, ETag=f'"{hashlib.sha1(content).hexdigest()}"', X_Repo_Commit="a" * 40)
        else:
            self.answer({}, 404, X_Error_Code="EntryNotFound", X_Repo_Commit="a" * 40)

    do_HEAD = do_GET
