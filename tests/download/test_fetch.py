import gzip
import hashlib
import re
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest

from nearline import NearlineError
from nearline.download.fetch import fetch
from nearline.settings.params import DownloadSettings, Params
from tests.support import IRIS, Project, command

BODY = b"x,y\n" + b"".join(b"%d,%d\n" % (i, i**2 % 11) for i in range(30))
PACKED = gzip.compress(BODY)
SUM = hashlib.sha256(BODY).hexdigest()
IRIS_SUM = "6f608b71a7317216319b4d27b4d9bc84e6abd734eda7872b71a458569e2656c0"
BEZDEK_SUM = "0fed2a99db77ec533a62dc66894d3ec6df3b58b6a8f3cf4a6b47e4086b7f97dc"


class Handler(BaseHTTPRequestHandler):
    """The path says how to behave, and a query becomes headers of the answer."""

    def do_GET(self):
        _, _, path, query, _ = urlsplit(self.path)
        self.server.requests.append(path)
        first = self.server.requests.count(path) == 1
        statuses = {"/moved": 302, "/flaky": 503 if first else 200}
        self.send_response(int(path[1:]) if path[1:].isdigit() else statuses.get(path, 200))
        body = PACKED if "packed" in path else BODY
        headers = {"Location": "/table.csv", "Content-Length": len(body), **dict(parse_qsl(query))}
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        is_cut = path in ("/cut", "/stall") or (path == "/cut-once" and first)
        self.wfile.write(body[:9] if is_cut else body)
        if path == "/stall":
            self.server.finished.wait(20)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.delenv("NEARLINE_OFFLINE")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.finished = [], threading.Event()
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.finished.set()
        server.shutdown()


def get(url, folder, sha256=SUM):
    return fetch(DownloadSettings(url, str(folder / "t.csv"), sha256, 0.5, 1), "downloads.t")


@pytest.mark.parametrize("path", ["/table.csv", "/moved", "/flaky", "/cut-once"])
def test_downloads(server, tmp_path, path):
    (tmp_path / "t.csv").write_bytes(b"edited")
    get(server.url + path, tmp_path)
    assert (tmp_path / "t.csv.previous").read_bytes() == b"edited"
    assert (tmp_path / "t.csv").read_bytes() == BODY


@pytest.mark.parametrize(
    ("path", "message", "tries"),
    [
        ("/403", "answered 403", 1),
        ("/404?token=secret", "/404 answered 404", 1),
        ("/502", "answered 502 .* in 2 attempts", 2),
        ("/cut", "cut the file off", 2),
        ("/stall", "stalled", 2),
        ("/table.csv", "another checksum", 1),
        ("/table.csv?Content-Encoding=gzip", "cannot be fetched", 1),
        ("/table.csv?Content-Length=9000000000000", "over the limit", 1),
    ],
)
def test_a_failure_keeps_the_old_file_and_iris_falls_back(server, tmp_path, path, message, tries):
    (tmp_path / "t.csv").write_bytes(b"old")
    with pytest.raises(NearlineError, match=message):
        get(server.url + path, tmp_path, "0" * 64)
    assert len(server.requests) == tries
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"old"]

    said = get(server.url + path, tmp_path, IRIS_SUM)
    assert re.search(f"{message}.*bundled copy", said)
    assert "secret" not in said
    assert (tmp_path / "t.csv").read_bytes() == IRIS.read_bytes()


def test_another_checksum_is_shown_beside_the_pinned_one(server, tmp_path):
    with pytest.raises(NearlineError, match=f"expected {'0' * 64}\n  found    {SUM}"):
        get(f"{server.url}/table.csv", tmp_path, "0" * 64)


@pytest.mark.parametrize(("asked", "waits"), [("7", [7]), ("86400", [30]), ("soon", [])])
def test_retry_after_is_honoured_within_a_bound(server, tmp_path, monkeypatch, asked, waits):
    slept = []
    monkeypatch.setattr("time.sleep", slept.append)
    get(f"{server.url}/flaky?Retry-After={asked}", tmp_path)
    assert slept == waits


@pytest.mark.parametrize(
    ("name", "published"), [("packed.csv.gz", PACKED), ("packed.csv", BODY)], ids=["gz", "csv"]
)
def test_the_checksum_is_that_of_the_file_as_published(server, tmp_path, name, published):
    checksum = hashlib.sha256(published).hexdigest()
    get(f"{server.url}/{name}?Content-Encoding=gzip", tmp_path, checksum)
    assert (tmp_path / "t.csv").read_bytes() == published


def test_without_a_checksum_it_prints_the_one_to_pin(server, tmp_path):
    assert f"downloads.t.sha256: {SUM}" in get(f"{server.url}/table.csv", tmp_path, None)


@pytest.mark.usefixtures("server")
def test_an_unreachable_host_falls_back_to_the_bundled_copy(tmp_path):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unused.getsockname()[1]}/iris"
        assert "could not be reached" in get(url, tmp_path, IRIS_SUM)
        assert (tmp_path / "t.csv").read_bytes() == IRIS.read_bytes()
        with pytest.raises(NearlineError, match=r"could not be reached.*Check the network"):
            get(url, tmp_path)


def test_offline_makes_no_request(server, tmp_path, monkeypatch):
    monkeypatch.setenv("NEARLINE_OFFLINE", "1")
    assert "bundled copy" in get(server.url, tmp_path, BEZDEK_SUM)
    assert "already here" in get(server.url, tmp_path, BEZDEK_SUM)
    with pytest.raises(NearlineError, match="NEARLINE_OFFLINE is set"):
        get(server.url, tmp_path)
    assert server.requests == []


@pytest.mark.parametrize("query", ["", "?token=secret"])
def test_init_from_a_url_pins_it_unless_it_may_hold_a_secret(server, tmp_path, query):
    url = f"{server.url}/table.csv{query}"
    command("init", tmp_path / "new", "--data", url, "--target", "y")
    project = Project(tmp_path / "new")
    assert (project / "data/raw/table.csv").read_bytes() == BODY
    downloads = Params((project / "params.yaml").read_bytes()).downloads
    pinned = {"table": DownloadSettings(url, "data/raw/table.csv", SUM)}
    assert downloads == ({} if query else pinned)
    assert (project / "data/raw/table.csv.dvc").exists() == bool(query)
    project.run("git", "grep", "token=secret", status=1)
