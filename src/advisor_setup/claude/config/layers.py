"""Reads one settings file into a layer, or says why the client would not load it."""

import codecs
import errno
import json
import os
import re
import stat
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path

from advisor_setup.claude.config import jsontext
from advisor_setup.knowledge.catalog import load_key_types
from advisor_setup.rules.config.sources import Fault, KeyPath, Layer, Scope, Source

MAX_SETTINGS_BYTES = 10_000_000
MAX_STATE_BYTES = 200_000_000

# What stands at the place of a syntax error, and its name.
_SLIPS = {
    r"//|/\*|#": "comment",
    r"[“”‘’]": "curly-quotes",
    r"'": "single-quotes",
    r"[\xa0\u200b\u202f\ufeff]": "invisible-space",
}


def read_bytes(path: Path, limit: int = MAX_SETTINGS_BYTES) -> bytes | None:
    """A file's bytes, or None if there is none. Raises OSError, with EFBIG past the limit."""
    try:
        status = path.stat()
    except (FileNotFoundError, NotADirectoryError):
        return None
    if status.st_size > limit:
        code = errno.EFBIG
    elif stat.S_ISDIR(status.st_mode):
        code = errno.EISDIR
    elif not stat.S_ISREG(status.st_mode):  # Reading a pipe or a device might never end.
        code = errno.EINVAL
    else:
        return path.read_bytes()
    raise OSError(code, os.strerror(code), str(path))


def read_layer(scope: Scope, path: Path) -> Layer | None:
    limit = MAX_STATE_BYTES if scope == "state" else MAX_SETTINGS_BYTES
    try:
        data = read_bytes(path, limit)
    except OSError as error:
        return None if is_null_device(path) else Layer(scope, path, {}, fault=unreadable(error, limit))
    return None if data is None else layer_from_bytes(scope, path, data)


def is_null_device(path: Path) -> bool:
    """Claude Code's sandbox shows a settings file that does not exist as one. Windows has no such sandbox."""
    if sys.platform != "win32":
        with suppress(OSError):
            status = path.stat()
            return stat.S_ISCHR(status.st_mode) and status.st_rdev == os.stat(os.devnull).st_rdev
    return False


def unreadable(error: OSError, limit: int = MAX_SETTINGS_BYTES) -> Fault:
    if error.errno == errno.EFBIG:
        return Fault("too-large", detail=str(limit // 10**6))
    return Fault("unreadable", detail=error.strerror or "")


def layer_from_bytes(scope: Scope, path: Path | None, data: bytes) -> Layer:
    encoding = json.detect_encoding(data)
    # The client reads UTF-8, and the UTF-16 that Windows PowerShell writes.
    if encoding.startswith("utf-8") or (encoding == "utf-16" and data.startswith(codecs.BOM_UTF16_LE)):
        with suppress(UnicodeDecodeError):
            return layer_from_text(scope, path, jsontext.decode(data))
    return Layer(scope, path, {}, fault=Fault("encoding"))


def layer_from_text(scope: Scope, path: Path | None, text: str) -> Layer:
    try:
        # The state file is large and never edited, and measuring its depth takes longer than parsing it.
        values = jsontext.parse(text, limit_depth=scope != "state")
    except json.JSONDecodeError as error:
        return Layer(scope, path, {}, fault=_syntax_fault(error))
    if not isinstance(values, dict):
        return Layer(scope, path, {}, fault=Fault("not-an-object", 1))

    @cache
    def locate(keys: KeyPath) -> Source:
        return Source(scope, path, jsontext.line_of(text, keys) if path else None)

    if scope == "state":
        return Layer(scope, path, values, locate)
    key_types = load_key_types()
    if scope == "managed":
        return Layer(scope, path, key_types.managed_values(values), locate)
    fault = None
    if bad := next(key_types.rejected(values), None):
        fault = Fault(bad.reason, nearest(locate, bad.keys).line, ".".join(bad.keys), bad.expected)
    strange_keys = [key for key in values if key not in key_types.types]
    return Layer(scope, path, values, locate, fault, strange_keys)


def nearest(locate: Callable[[KeyPath], Source], keys: KeyPath) -> Source:
    """The place of a key or, if it is inside a list, of that list."""
    places = (locate(keys[:depth]) for depth in range(len(keys), 1, -1))
    return next((place for place in places if place.line), None) or locate(keys[:1])


def _syntax_fault(error: json.JSONDecodeError) -> Fault:
    before = error.doc[: error.pos].rstrip()
    after = error.doc[error.pos :]
    # Python points at a trailing comma or past it, depending on its version.
    if before.endswith(",") and after.startswith(("}", "]")):
        return Fault("trailing-comma", before.count("\n") + 1)
    if re.match(r",\s*[}\]]", after):
        return Fault("trailing-comma", error.lineno)
    for pattern, slip in _SLIPS.items():
        if re.match(pattern, after):
            return Fault(slip, error.lineno, detail=str(error.colno))
    reason = {"Extra data": "extra-data", "Nested too deeply": "too-deep"}.get(error.msg, "syntax")
    return Fault(reason, error.lineno, detail=str(error.colno))


def text_of(path: Path) -> str | None:
    """A file's text, or None if it cannot be had."""
    try:
        data = read_bytes(path)
        return None if data is None else jsontext.decode(data)
    except (OSError, ValueError):
        return None
