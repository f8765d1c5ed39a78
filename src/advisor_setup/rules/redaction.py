"""Keeps credentials and terminal escapes out of what is shown."""

import re
from collections.abc import Iterable

HIDDEN = "[hidden]"

_KEY = re.compile(r"\bsk-[A-Za-z0-9_-]{8,}")
_USERINFO = re.compile(r"(?<=://)[^\s/]*@")
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def scrub(text: str, secrets: Iterable[str] = ()) -> str:
    """Hide the given secrets, and anything shaped like a key or a URL's password."""
    for secret in sorted(filter(None, secrets), key=len, reverse=True):
        text = text.replace(secret, HIDDEN)
    return _USERINFO.sub("", _KEY.sub(HIDDEN, text))


def inert(text: str) -> str:
    """Spell out the characters that a terminal would obey or could not encode."""
    return _CONTROL.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def safe(text: str) -> str:
    """What every output goes through."""
    return inert(scrub(text))


def public_url(url: str) -> str:
    """A URL without the parts that can hold a credential: user, password, query, token-like segments."""
    scheme, rest = url.split("://", 1) if "://" in url else ("", url)
    if re.search(r"[?#].*@", rest):  # a password or a query: no telling which side is the host
        rest = HIDDEN
    host, *segments = re.split(r"[?#]", rest.rpartition("@")[2])[0].split("/")
    path = [HIDDEN if len(segment) >= 16 else segment for segment in segments]
    return (f"{scheme}://" if scheme else "") + "/".join([host, *path])
