"""Where content and flows are found, and in which language.

This is set once at start-up, like a locale, so that no function has to carry it.
"""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from advisor_setup.errors import Error, Problem

FALLBACK_LANGUAGE = "en"
MAX_FILE_BYTES = 1_000_000

_PACKAGE = Path(__file__).parent.parent
# A wheel carries the data inside the package; a checkout keeps it at the top level.
_DATA = _PACKAGE if (_PACKAGE / "content").is_dir() else _PACKAGE.parent.parent
CONTENT = _DATA / "content"
FLOWS = _DATA / "flows"


class Library(NamedTuple):
    language: str = FALLBACK_LANGUAGE
    team: Path | None = None
    """A team's folder, laid over ours: flows at its top, and a folder per language."""

    def folders(self, kind: str) -> list[Path]:
        """The folders that may hold `strings` or `pages`, strongest first."""
        roots = [self.team, CONTENT] if self.team else [CONTENT]
        languages = dict.fromkeys((self.language, FALLBACK_LANGUAGE))
        return [root / language / kind for root in roots for language in languages]


_current = Library()


def use(library: Library) -> None:
    global _current
    _current = library


def current() -> Library:
    return _current


def languages() -> list[str]:
    return sorted(path.name for path in CONTENT.iterdir() if (path / "strings").is_dir())


def language_of(env: Mapping[str, str]) -> str:
    """The first language of the user's locale that we speak."""
    locale = env.get("LC_ALL") or env.get("LC_MESSAGES") or env.get("LANG") or ""
    wanted = (name[:2].lower() for name in [*env.get("LANGUAGE", "").split(":"), locale])
    known = languages()
    return next((name for name in wanted if name in known), FALLBACK_LANGUAGE)


def read_text(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise Problem(Error.FILE_TOO_LARGE, path=path, megabytes=MAX_FILE_BYTES // 10**6)
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise Problem(Error.NOT_UTF8, path=path) from None
    except OSError as error:
        raise Problem(Error.UNREADABLE, path=path, reason=error.strerror) from None


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path))
    except (ValueError, RecursionError) as error:
        raise Problem(Error.BAD_TOML, path=path, reason=error) from None
