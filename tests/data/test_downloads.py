"""Downloads, from a server on the loopback interface."""

import hashlib
import os
import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pooch
import pytest

from tests.permissions import barred
from textcnn_v1.data import downloads
from textcnn_v1.data.downloads import fetch
from textcnn_v1.errors import TextCNNError

CONTENT = b"1 a published text\n"
CHECKSUM = "sha256:" + hashlib.sha256(CONTENT).hexdigest()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requested.append(self.path)
        self.send_response(404 if self.path == "/absent" else 200)
        self.send_header("Content-Length", str(len(CONTENT)))
        self.end_headers()
        self.wfile.write(CONTENT[:5] if self.path == "/cut" else CONTENT)

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requested, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("TEXTCNN_V1_DATA", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    return tmp_path / "cache"


def test_a_file_is_downloaded_once(server, cache):
    paths = [fetch("set.all", server.url + "/file", CHECKSUM) for _ in range(2)]
    assert paths == [cache / "set.all"] * 2
    assert paths[0].read_bytes() == CONTENT
    assert server.requested == ["/file"]
    assert os.listdir(cache) == ["set.all"]


@pytest.mark.parametrize(
    "path, checksum, cause",
    [
        ("/absent", CHECKSUM, "HTTP 404"),
        ("/cut", CHECKSUM, "cut short"),
        ("/file", "md5:" + "0" * 32, "wrong checksum"),
    ],
)
def test_a_failed_download_leaves_nothing(server, cache, path, checksum, cause):
    with pytest.raises(TextCNNError, match=cause):
        fetch("set.all", server.url + path, checksum)
    assert os.listdir(cache) == []


def test_offline_the_message_says_what_to_put_where(cache):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{deaf.getsockname()[1]}/file"
        with pytest.raises(TextCNNError) as caught:
            fetch("set.all", url, CHECKSUM)
    assert "(no connection)" in str(caught.value)
    assert f"Get it from {url} and save it as {cache / 'set.all'}" in str(caught.value)


def test_a_dead_proxy_is_named(server, monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{deaf.getsockname()[1]}")
        monkeypatch.setenv("no_proxy", "")
        monkeypatch.setenv("NO_PROXY", "")
        with pytest.raises(TextCNNError, match="the proxy failed"):
            fetch("set.all", server.url + "/file", CHECKSUM)


def test_a_download_has_the_mode_of_any_new_file(server):
    before = os.umask(0o027)
    try:
        assert fetch("set.all", server.url + "/file", CHECKSUM).stat().st_mode & 0o777 == 0o640
    finally:
        os.umask(before)


def test_a_read_only_cache_serves_what_it_has_and_names_the_cause(server, cache):
    path = fetch("set.all", server.url + "/file", CHECKSUM)
    with barred(cache, 0o555):
        assert fetch("set.all", server.url + "/file", CHECKSUM) == path
        with pytest.raises(TextCNNError, match="other.all: Permission denied. Set TEXTCNN_V1_DATA"):
            fetch("other.all", server.url + "/file", CHECKSUM)


def test_a_different_file_of_the_same_name_is_kept(server, cache):
    cache.mkdir()
    (cache / "set.all").write_bytes(b"mine")
    with pytest.raises(TextCNNError, match="not the published file"):
        fetch("set.all", server.url + "/file", CHECKSUM)
    assert (cache / "set.all").read_bytes() == b"mine"
    assert server.requested == []


def test_a_cache_that_cannot_be_written_is_named(server, cache):
    cache.write_text("a file, not a folder")
    with pytest.raises(TextCNNError, match="Set TEXTCNN_V1_DATA to another folder"):
        fetch("set.all", server.url + "/file", CHECKSUM)


def test_a_large_file_is_hashed_again_only_after_it_changes(server, cache, monkeypatch):
    hashed, file_hash = [], pooch.file_hash
    monkeypatch.setattr(downloads, "_SLOW_TO_HASH", 10)
    monkeypatch.setattr(pooch, "file_hash", lambda *a: hashed.append(a) or file_hash(*a))
    cache.mkdir()
    (cache / "big").write_bytes(CONTENT)
    for _ in range(3):
        fetch("big", server.url, CHECKSUM)
    assert len(hashed) == 1
    (cache / "big").write_bytes(CONTENT.upper())
    os.utime(cache / "big", (1, 1))
    with pytest.raises(TextCNNError, match="not the published file"):
        fetch("big", server.url, CHECKSUM)


def test_without_the_variable_the_system_cache_is_used(monkeypatch, tmp_path):
    monkeypatch.delenv("TEXTCNN_V1_DATA")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    (cached := tmp_path / "textcnn_v1/words.txt").parent.mkdir()
    cached.write_bytes(b"cached")
    monkeypatch.setattr(pooch, "retrieve", None)  # Nothing may be downloaded.
    assert fetch("words.txt", "", f"sha256:{hashlib.sha256(b'cached').hexdigest()}") == cached
