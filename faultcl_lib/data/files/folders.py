"""The recordings in a folder. Whatever else lies there is named in a note."""

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from faultcl_lib.data.files.dates import names_a_period
from faultcl_lib.data.files.entries import Entry
from faultcl_lib.data.files.formats import READERS
from faultcl_lib.data.files.manifests import read_manifest, tidy
from faultcl_lib.errors import FaultclError

MOST_FILES = 100_000
_HIDDEN = (".", "~$", "__macosx", "__pycache__", "thumbs.db", "desktop.ini")
_PROSE = ("readme", "license", "notes")
# These may lie among recordings. A file of any other type is read, or refused with its cause.
_DOCUMENTS = (
    *(".md", ".pdf", ".docx", ".html", ".png", ".jpg", ".jpeg", ".svg"),
    *(".json", ".toml", ".ini", ".db", ".py", ".ipynb", ".tdms_index", ".faultcl", ".lock"),
)
# The tables that diagnose and screen write have a file column too, but are no manifests.
_RESULT_COLUMNS = ({"nearest", "confidence"}, {"outer", "inner", "ball"})


def listed_in(manifest: Path, rows: list[dict[str, str]]) -> list[Entry]:
    """The entries for a manifest's rows. Its paths start from its own folder."""
    return [Entry(manifest.parent / row["file"].replace("\\", "/"), row) for row in rows]


def _files(root: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise FaultclError(f"{error.filename} cannot be opened: {error.strerror}.")

    count = 0
    for folder, subfolders, names in os.walk(root, onerror=refuse, followlinks=True):
        above = [(root / up).resolve() for up in Path(folder).relative_to(root).parents]
        if Path(folder).resolve() in above:
            subfolders.clear()  # a link back up
            continue
        subfolders[:] = sorted(name for name in subfolders if not name.lower().startswith(_HIDDEN))
        if (count := count + len(names)) > MOST_FILES:
            raise FaultclError(f"{root} has more than the limit of {MOST_FILES:,} files.")
        yield from (Path(folder, n) for n in sorted(names) if not n.lower().startswith(_HIDDEN))


def _is_document(path: Path) -> bool:
    """A picture, a page or a note. ``notes.txt`` is one, but ``notes_pump7.wav`` is not."""
    ending = path.suffix.lower()
    if ending in _DOCUMENTS:
        return True
    if not path.name.lower().startswith(_PROSE):
        return False
    if ending not in ("", ".txt", ".csv"):
        return ending not in READERS
    with path.open("rb") as file:
        head = file.read(65536)
    return sum(map(head.count, b"0123456789")) < 1000  # too few for a window


def _is_our_output(path: Path) -> bool:
    """In ``faultcl diagnose MODEL . --csv > out.csv``, the shell makes the file before we start."""
    try:
        return os.path.samestat(path.stat(), os.fstat(1))
    except OSError:
        return False


def _folder_label(root: Path, path: Path) -> str:
    """The name of the first subfolder, unless that is a date."""
    folders = path.relative_to(root).parts[:-1]
    return folders[0] if folders and not names_a_period(folders[0]) else ""


def list_folder(root: Path) -> list[Entry]:
    """Every recording under ``root``. Manifests there describe files, and hide none."""
    listed: list[Entry] = []
    files, passed = [], []
    for path in _files(root):
        if _is_our_output(path):
            continue
        if _is_document(path):
            passed.append(path)
        elif (rows := read_manifest(path)) is None:
            files.append(path)
        elif rows and any(columns <= rows[0].keys() for columns in _RESULT_COLUMNS):
            passed.append(path)
        else:
            listed += listed_in(path, rows)

    known = {entry.path.resolve() for entry in listed}
    labels = {tidy(entry.facts.get("label", "")) for entry in listed} - {""}
    # Two manifests may have the same row.
    entries = list({(entry.path, *entry.facts.items()): entry for entry in listed}.values())
    for path in (path for path in files if path.resolve() not in known):
        label = _folder_label(root, path)
        if labels and tidy(label) not in labels:
            label = ""  # the manifest gives the labels here, and this is not one of them
        notes = ("the folder's manifest does not list it",) if listed else ()
        entries.append(Entry(path, {"label": label, "folder": label} if label else {}, notes))

    passed = [path for path in passed if path.resolve() not in known]
    if entries and passed:
        names = ", ".join(str(path.relative_to(root)) for path in passed[:10])
        more = f" and {len(passed) - 10} more" if len(passed) > 10 else ""
        note = f"passed over in {root}, as no recordings: {names}{more}"
        entries[0] = replace(entries[0], notes=(*entries[0].notes, note))
    return entries
