"""The files in a ZIP archive. None is ever written under the name that the archive gives it."""

import re
import stat
import zipfile
import zlib
from collections.abc import Iterator
from functools import partial
from typing import BinaryIO

from tagging.engine.decoding import MAX_BYTES
from tagging.engine.errors import CertoError
from tagging.engine.labels.label import LeftOut
from tagging.engine.labels.walking import Entry, is_clutter
from tagging.engine.streams import spooled

# A photo hardly shrinks, and a plain scan or a labels file some tens of times.
MOST_SHRINKAGE = 200
MOST_SHRINKAGE_OVERALL = 20
SMALL_FILE = 5_000_000
# What a file takes in the archive's index, with a long name. The index is read into memory whole.
INDEX_BYTES_PER_FILE = 250
ESCAPING = re.compile(r"^/|^[A-Za-z]:|(^|/)\.\.(/|$)")
ENCRYPTED = 0x1


def entries(file: BinaryIO, name: str, most_files: int) -> Iterator[Entry | LeftOut]:
    """They can be opened for as long as `file` is open."""
    archive = _open(file, name, most_files)
    room = MAX_BYTES + MOST_SHRINKAGE_OVERALL * file.seek(0, 2)
    for member in sorted(archive.infolist(), key=lambda member: member.filename):
        path = member.filename.replace("\\", "/").removeprefix("./")
        if path.endswith("/") or not path or is_clutter(path):
            continue
        if reason := _refusal(member, path, room):
            yield LeftOut(path, reason)
        else:
            room -= member.file_size
            yield Entry(path, member.file_size, str(member.CRC), partial(_unpack, archive, member))


def _open(file: BinaryIO, name: str, most_files: int) -> zipfile.ZipFile:
    try:
        # zipfile has no public way to learn the index's size before reading it.
        end = zipfile._EndRecData(file)  # type: ignore[attr-defined]
        files, index_bytes = end[4:6] if end else (0, 0)
        if files > most_files or index_bytes > most_files * INDEX_BYTES_PER_FILE:
            raise CertoError(f"{name} holds more than the limit of {most_files:,} files; split it.")
        try:
            # macOS and Linux write names in UTF-8 without saying so.
            return zipfile.ZipFile(file, metadata_encoding="utf-8")
        except UnicodeDecodeError:
            return zipfile.ZipFile(file)
    except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
        raise CertoError(f"{name} is not a ZIP archive, or it is cut short.") from error


def _refusal(member: zipfile.ZipInfo, path: str, room: int) -> str:
    if ESCAPING.search(path):
        return "Its path leads out of the archive."
    if stat.S_ISLNK(member.external_attr >> 16):
        return "It is a link, not a file."
    if member.flag_bits & ENCRYPTED:
        return "It is protected by a password."
    # The other methods unpack a block at once, however large it turns out to be.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        return "It is compressed in an unusual way; pack the archive again with Deflate."
    if member.file_size > min(room, max(SMALL_FILE, MOST_SHRINKAGE * member.compress_size)):
        return "It unpacks to far more than a photo would."
    return ""


def _unpack(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> BinaryIO:
    try:
        with archive.open(member) as stream:
            return spooled(stream)
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError) as error:
        raise CertoError("The archive is damaged at this file.") from error
