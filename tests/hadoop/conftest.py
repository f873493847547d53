import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from benchmarks import daemons
from benchmarks.servers import LOOPBACK, Servers


@dataclass
class Bucket:
    """`copies` are the keys that the server itself reports as written by a copy, which is how S3 renames."""

    properties: dict[str, str] = field(default_factory=dict)
    copies: list[str] = field(default_factory=list)


@pytest.fixture(scope="session")
def servers(tmp_path_factory):
    with Servers(tmp_path_factory.mktemp("hadoop")) as started:
        yield started


@pytest.fixture(scope="session")
def site(servers, bucket):
    """The folder of Hadoop's settings, with HDFS running as the default file system."""
    daemons.start_hdfs(servers, servers.folder / "site", bucket.properties)
    return servers.folder / "site"


@pytest.fixture(scope="session")
def bucket(servers):
    bucket = Bucket()

    class Audit(BaseHTTPRequestHandler):
        def do_POST(self):
            for line in self.rfile.read(int(self.headers["Content-Length"])).splitlines():
                if (call := json.loads(line)).get("api", {}).get("name", "").startswith("CopyObject"):
                    bucket.copies.append(call["requestPath"].removeprefix(f"/{daemons.BUCKET}/"))
            self.send_response(200)
            self.end_headers()

        def log_message(self, *_):
            pass

    with HTTPServer((LOOPBACK, 0), Audit) as audit:
        threading.Thread(target=audit.serve_forever, daemon=True).start()
        bucket.properties = daemons.start_s3(servers, f"http://{LOOPBACK}:{audit.server_port}")
        yield bucket
        audit.shutdown()
