"""A command replaces only its own unedited output, and a failed write loses nothing."""

import errno
import importlib
import os
import subprocess
import sys
from pathlib import Path

import pytest

from faultcl_lib import storage
from faultcl_lib.errors import FaultclError
from faultcl_lib.outputs import SEAL, STAMP, OutputFile, OutputFolder, check_writable

PAGE = f"<!-- {SEAL} -->\n<h1>łożysko</h1>\n"


def built(folder, text="one"):
    (folder / "part").mkdir(parents=True)
    (folder / "index.html").write_text(text)
    (folder / "part" / "page.html").write_text(text)
    return folder


def test_a_file_is_replaced_by_its_own_kind_until_it_is_edited(tmp_path):
    path = tmp_path / "new" / "report.html"
    OutputFile(path, "report").write(PAGE)
    path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    output = OutputFile(path, "report", recognise=lambda text: True)
    output.write(PAGE + "more\r\n\udce9")
    assert "more" in path.read_text("utf-8")
    output.check()
    with pytest.raises(FaultclError, match="not faultcl's own notebook"):
        OutputFile(path, "notebook")
    path.write_bytes(path.read_bytes() + b"my note")
    with pytest.raises(FaultclError, match=r"report\.html .* edited"):
        output.write(PAGE)
    assert path.read_bytes().endswith(b"my note")


def test_a_file_without_a_seal_is_replaced_only_if_empty_or_recognised(tmp_path):
    path = tmp_path / "index.html"
    path.touch()
    OutputFile(path, "report")
    path.write_bytes(b"<h1>Mine</h1>\xff")
    with pytest.raises(FaultclError, match=r"index\.html is not faultcl's own"):
        OutputFile(path, "report", lambda text: "Diagnosis" in text)
    OutputFile(path, "report", lambda text: "Mine" in text).write(PAGE)
    assert "Mine" not in path.read_text("utf-8")


def test_a_target_that_cannot_be_written_is_refused_beforehand(tmp_path):
    (model := tmp_path / "pump.model").write_text("x")
    model.chmod(0o444)
    refusals = {model: "read-only", tmp_path: "not a file", model / "a" / "b": "folder is needed"}
    for path, reason in refusals.items():
        with pytest.raises(FaultclError, match=reason):
            check_writable(path)


@pytest.mark.parametrize("name", ["part/page.html", "part/notes.txt", ".git/config"])
def test_a_folder_is_replaced_until_a_file_in_it_is_edited_or_added(tmp_path, name):
    output = OutputFolder(tmp_path / "out" / "html")
    output.replace_with(built(tmp_path / "a"), "first")
    (output.path / ".DS_Store").write_text("x")
    assert output.holds("first") and not output.holds("second")
    (output.path / "index.html").unlink()
    assert not output.holds("first")
    output.replace_with(built(tmp_path / "b", "two"))
    assert (output.path / "index.html").read_text() == "two"
    (output.path / name).parent.mkdir(exist_ok=True)
    (output.path / name).write_text("mine")
    with pytest.raises(FaultclError, match=name):
        output.replace_with(built(tmp_path / "c"))
    assert (output.path / name).read_text() == "mine"


def test_a_folder_whose_stamp_has_no_list_is_ours_unless_it_holds_newer_files(tmp_path):
    with pytest.raises(FaultclError, match="did not write"):
        OutputFolder(built(tmp_path))
    (tmp_path / STAMP).write_text("5e" * 32)
    OutputFolder(tmp_path)
    later = (tmp_path / STAMP).stat().st_mtime + 60
    os.utime(tmp_path / "index.html", (later, later))
    with pytest.raises(FaultclError, match=r"index\.html"):
        OutputFolder(tmp_path)


def test_a_full_disk_names_the_file_and_keeps_the_old_one(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    (path := tmp_path / "pump.model").write_text("old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match=r"No space left .*pump\.model"):
        storage.write_atomically(path, b"new")
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]


def test_a_file_that_is_open_on_windows_is_waited_for_and_then_named(tmp_path, monkeypatch):
    replace, refusals = Path.replace, [2]

    def as_on_windows(draft, path):
        refusals[0] -= 1
        if refusals[0] >= 0:
            raise PermissionError(errno.EACCES, "Access is denied")
        return replace(draft, path)

    monkeypatch.setattr(Path, "replace", as_on_windows)
    monkeypatch.setattr(storage.time, "sleep", lambda seconds: None)
    storage.write_atomically(path := tmp_path / "study.csv", b"first")
    refusals[0] = 100
    with pytest.raises(PermissionError, match=r"open in another program.*study\.csv"):
        storage.write_atomically(path, b"second")
    assert [each.read_text() for each in tmp_path.iterdir()] == ["first"]


def test_the_checksum_of_code_ignores_line_ends_alone(tmp_path):
    def checksum(content):
        (tmp_path / "code.py").write_bytes(content)
        return storage.files_digest([tmp_path / "code.py"])

    assert checksum(b"a\nb\n") == checksum(b"a\r\nb\r\n") != checksum(b"a\nc\n")


def test_redirected_output_is_utf8_whatever_the_code_page():
    script = (
        "import click; from faultcl_lib.cli import main\n"
        "main.command('say')(lambda: click.echo('\\u0142o\\u017cysko \\udce9')); main(['say'])"
    )
    windows = os.environ | {"PYTHONIOENCODING": "cp1252"}
    done = subprocess.run([sys.executable, "-c", script], env=windows, capture_output=True)
    assert done.stdout.decode("utf-8").strip() == "łożysko \\udce9"


@pytest.mark.parametrize("library", ["numpy", "torch"])
def test_a_lack_of_memory_ends_without_a_traceback(cli, monkeypatch, library):
    def greedy(*_, **__):
        importlib.import_module(library).empty(2**55)

    monkeypatch.setattr("faultcl_lib.data.catalogue.fetch", greedy)
    assert "Error: There is not enough memory" in cli("fetch", "simulated").stderr
