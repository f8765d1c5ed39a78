"""Turns text into search terms.

All languages share one set of terms, so nothing has to guess the language of a question, and a French
sentence around an English error needs no special care.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain, pairwise
from typing import Any

from Stemmer import Stemmer  # type: ignore[import-not-found, unused-ignore]

Phrase = tuple[str, ...]
"""One to three stems in a row."""

_decomposed = partial(unicodedata.normalize, "NFKD")
_NEGATION = re.compile(r"n['’]t\b")
_ACCENT = re.compile("[\u0300-\u036f]")
_KEEP_WORDS = bytes(byte if chr(byte).isalnum() or chr(byte) == "\n" else ord(" ") for byte in range(256))
_SHORTEST_TYPO = 4
_LIKENESS = 0.82
_LIKENESS_OF_SWAPS = 0.7


def fold(text: str) -> str:
    """Lower-case ASCII letters and digits. Everything else but a line end becomes a space."""
    text = _NEGATION.sub(" not", text.lower())
    # Letter by letter, since sorting a long run of combining marks takes quadratic time.
    plain = _ACCENT.sub("", re.sub(r"[^\0-\x7f]", lambda letter: _decomposed(letter[0]), text))
    return plain.encode("ascii", "replace").translate(_KEEP_WORDS).decode()


def phrases(stems: Sequence[str]) -> Iterator[Phrase]:
    return chain(zip(stems), pairwise(stems), zip(stems, stems[1:], stems[2:], strict=False))


def _stemmer(language: str) -> Any:
    try:
        return Stemmer(language, 0)
    except KeyError:  # Snowball has no rules for it.
        return Stemmer("en", 0)


class Vocabulary:
    """Every word that we know, with its stem, and the word lists of each language's words.toml."""

    def __init__(self, lists: Mapping[str, Mapping[str, Any]]) -> None:
        self._stemmers = {language: _stemmer(language) for language in lists}
        self._stems: dict[str, str] = {}
        self.ignored: set[str] = set()
        self.subject: set[Phrase] = set()
        self.related: set[Phrase] = set()
        self.unrelated: set[Phrase] = set()
        self.homonyms: set[Phrase] = set()
        self.synonyms: dict[str, set[Phrase]] = {}
        for language, words in lists.items():
            self.ignored.update(fold(words["ignored"]).split())
            self.subject.update(self._listed(words["subject"], language))
            self.related.update(self._listed(words["related"], language))
            self.unrelated.update(self._listed(words["unrelated"], language))
            self.homonyms.update(self._listed(words["homonyms"], language))
            for name, listed in words["synonyms"].items():
                self.synonyms.setdefault(name, set()).update(self._listed(listed, language))

    def learn(self, words: Sequence[str], language: str) -> list[str]:
        """The stems of our own text. A word that two languages share keeps the first stem that it got."""
        new = list(set(words).difference(self._stems))
        self._stems.update(zip(new, self._stemmers[language].stemWords(new), strict=True))
        return list(map(self._stems.__getitem__, words))

    def recognise(self, words: Iterable[str], *, respell: bool) -> dict[str, str]:
        """The stem of each word that is ours, another form of one of ours or, if asked, a typo of one."""
        known = set(self._stems.values())
        found = {}
        for word in words:
            forms = (stemmer.stemWord(word) for stemmer in self._stemmers.values())
            stem = self._stems.get(word) or next(filter(known.__contains__, forms), None)
            if stem := stem or (respell and self._respelled(word)):
                found[word] = stem
        return found

    def _respelled(self, word: str) -> str | None:
        if len(word) < _SHORTEST_TYPO or not word.isalpha() or word in self.ignored:
            return None
        from difflib import get_close_matches

        near = [each for each in self._stems if each[0] == word[0] and abs(len(each) - len(word)) <= 2]
        swapped = [each for each in near if sorted(each) == sorted(word)]
        matches = get_close_matches(word, swapped, 1, _LIKENESS_OF_SWAPS) or get_close_matches(
            word, near, 1, _LIKENESS
        )
        return self._stems[matches[0]] if matches else None

    def _listed(self, listed: str, language: str) -> list[Phrase]:
        entries = fold(listed.replace(",", "\n"))
        self.learn(entries.split(), language)
        return [
            tuple(map(self._stems.__getitem__, entry.split()))
            for entry in entries.split("\n")
            if entry.strip()
        ]
