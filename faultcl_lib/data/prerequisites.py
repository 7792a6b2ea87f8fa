"""What has to be so before a public dataset is worth downloading: channel, tools and space."""

import re
import shutil
from collections.abc import Collection
from pathlib import Path
from typing import Any

from faultcl_lib.errors import FaultclError, require

Entry = dict[str, Any]  # a file in a lock: name, size, sha256
_ARCHIVES = (".zip", ".rar", ".7z")
_INNER_ARCHIVES = {"ims": [".7z"]}  # archives within archives, which no list of files shows
_SPACE_PER_BYTE = {"paderborn": 4.9}  # where it is known: archives, their content and the result
_BSDTAR = (
    "bsdtar is in libarchive-tools on Debian and Ubuntu, and in libarchive on conda-forge and "
    "Homebrew"
)


def chosen_channel(name: str, channel: str | None, channels: Collection[str]) -> str:
    """The channel asked for, or the only one."""
    if channel is None and len(channels) > 1:
        raise FaultclError(f"{name} has several channels; set channel to one of {list(channels)}.")
    channel = channel or next(iter(channels))
    require("channel", channel, channels)
    return channel


def missing_tool(name: str, files: Collection[str]) -> str | None:
    """What to install in order to unpack these files, if anything."""
    files = [file.lower() for file in (*files, *_INNER_ARCHIVES.get(name, []))]
    bsdtar, unrar = shutil.which("bsdtar"), shutil.which("unrar")
    if not bsdtar and any(file.endswith(".7z") for file in files):
        return f"{name} comes as .7z archives: install bsdtar first ({_BSDTAR})."
    if not unrar and any(re.search(r"\.part\d+\.rar$", file) for file in files):
        return f"{name} comes as a .rar archive in several parts: install unrar first."
    if not (bsdtar or unrar) and any(file.endswith(".rar") for file in files):
        return f"{name} comes as .rar archives: install unrar or bsdtar first ({_BSDTAR})."
    return None


def space_bytes(spec: dict[str, Any], entries: list[Entry]) -> float:
    """The disk space that it takes at the least to get these files, unpack and convert them."""
    total = sum(entry["size"] for entry in entries)
    if spec["name"] in _SPACE_PER_BYTE:
        return total * _SPACE_PER_BYTE[spec["name"]]
    archives = sum(e["size"] for e in entries if e["name"].lower().endswith(_ARCHIVES))
    unpacked = archives if spec.get("extract", True) else 0
    # Each definition says, for instance, "download 5.4 GB, built 4.2 GB".
    download_gb, built_gb = re.findall(r"([\d.]+) GB", spec["size"])[:2]
    return total + unpacked + total * float(built_gb) / float(download_gb)


def size_text(count_bytes: float) -> str:
    """
    >>> size_text(103.2e6), size_text(13.14e9)
    ('103 MB', '13.1 GB')
    """
    return f"{count_bytes / 1e9:.1f} GB" if count_bytes >= 1e9 else f"{count_bytes / 1e6:.0f} MB"


def check_space(name: str, needed_bytes: float, folder: Path) -> None:
    """Refuse to begin what would fill the disk."""
    free_bytes = shutil.disk_usage(folder).free
    if free_bytes < needed_bytes:
        raise FaultclError(
            f"{name} needs at least {size_text(needed_bytes)} of disk space while it is unpacked, "
            f"and {folder} has {size_text(free_bytes)} free. Make room, or set FAULTCL_CACHE to a "
            "folder on a larger disk."
        )
