"""Downloads from a loopback server that is slow, cuts transfers, or is not trusted."""

import http.server
import random
import shutil
import socket
import ssl
import struct
import subprocess
import sys
import threading
import time

import pytest

from faultcl_lib.data import transfer as module
from faultcl_lib.data.transfer import TransferError, transfer

CONTENT = random.Random(0).randbytes(3_000_000)


class Handler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def log_message(self, *_):
        pass

    def do_GET(self):
        ways = self.server.ways
        asked = int(self.headers.get("Range", "bytes=0-")[6:-1])
        self.server.starts.append(asked)
        if ways.get("errors"):
            return self.send_error(ways["errors"].pop())
        if asked >= len(CONTENT):
            return self.send_error(416)
        time.sleep(ways.get("delay_s", 0))
        start = asked if ways.get("ranges", True) else 0
        body = CONTENT[start:]
        self.send_response(206 if start else 200)
        if ways.get("framing") == "chunked":
            self.send_header("Transfer-Encoding", "chunked")
            body = b"%x\r\n%b\r\n0\r\n\r\n" % (len(body), body)
        elif ways.get("framing") != "none":
            self.send_header("Content-Length", len(body))
        self.end_headers()
        self.wfile.write(body[: ways.get("cut")])
        self.close_connection = True
        if ways.get("reset") and len(body) > ways["cut"]:
            self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            self.connection.close()


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(module, "PAUSES_S", (0, 0, 0))
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as made:
        made.ways, made.starts = {}, []
        made.url = f"http://127.0.0.1:{made.server_port}/file"
        threading.Thread(target=made.serve_forever, args=[0.01], daemon=True).start()
        yield made
        made.shutdown()


@pytest.mark.parametrize("reset", [False, True])
@pytest.mark.parametrize("framing", ["length", "chunked", "none"])
def test_a_download_that_is_cut_again_and_again_reaches_its_end(server, tmp_path, framing, reset):
    server.ways = {"cut": 400_000, "framing": framing, "reset": reset}
    counts = []
    transfer(server.url, tmp_path / "file", len(CONTENT), progress=counts.append)
    assert (tmp_path / "file").read_bytes() == CONTENT
    assert sum(counts) == len(CONTENT)
    assert len(server.starts) >= 8


def test_a_server_that_cannot_resume_costs_nothing_that_has_come(server, tmp_path):
    server.ways = {"cut": 800_000, "ranges": False}
    with pytest.raises(TransferError, match="keeps cutting"):
        transfer(server.url, tmp_path / "file", len(CONTENT))
    assert (tmp_path / "file").read_bytes() == CONTENT[:800_000]
    server.ways = {"ranges": False}
    transfer(server.url, tmp_path / "file", len(CONTENT))
    server.ways = {}
    transfer(server.url, tmp_path / "file", len(CONTENT))
    assert (tmp_path / "file").read_bytes() == CONTENT


def test_a_busy_and_slow_server_is_waited_for_but_a_missing_file_is_not(server, tmp_path):
    server.ways = {"errors": [503, 429], "delay_s": 3.2}
    transfer(server.url, tmp_path / "file")
    assert (tmp_path / "file").read_bytes() == CONTENT
    server.ways = {"errors": [404]}
    with pytest.raises(TransferError, match="answers 404"):
        transfer(server.url, tmp_path / "other")


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_a_full_disk_is_not_blamed_on_the_server(server, tmp_path):
    (tmp_path / "part").symlink_to("/dev/full")
    with pytest.raises(OSError, match=r"No space left.*part"):
        transfer(server.url, tmp_path / "part")


@pytest.mark.skipif(sys.platform != "linux" or not shutil.which("openssl"), reason="needs openssl")
def test_a_certificate_is_checked_against_the_systems_and_named(tmp_path, monkeypatch):
    pem = tmp_path / "certificate.pem"
    make = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test"
    names = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", pem, "-out", pem]
    subprocess.run([*make.split(), *names], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(pem)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        server.ways, server.starts = {}, []
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        url = f"https://127.0.0.1:{server.server_port}/file"
        with pytest.raises(TransferError, match=r"certificate of 127\.0\.0\.1.* is not trusted"):
            transfer(url, tmp_path / "file")
        monkeypatch.setenv("SSL_CERT_FILE", str(pem))
        module._certificates.cache_clear()
        transfer(url, tmp_path / "file")
        server.shutdown()
    module._certificates.cache_clear()
    assert (tmp_path / "file").read_bytes() == CONTENT
