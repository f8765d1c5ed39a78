"""Turns text into search terms.

All languages share one set of terms, so nothing has to guess the language of a question, and a French
sentence around an English error needs no special care.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, pairwise
from typing import Any

import snowballstemmer

Phrase = tuple[str, ...]
"""One to three stems in a row."""

_PIECE_LENGTH = 200
_NEGATION = re.compile(r"n['’]t\b")
_ACCENT = re.compile("[\u0300-\u036f]")
_KEEP_WORDS = bytes(byte if chr(byte).isalnum() or chr(byte) == "\n" else ord(" ") for byte in range(256))
_SHORTEST_TYPO = 4
_LIKENESS = 0.82
_LIKENESS_OF_SWAPS = 0.7


def fold(text: str) -> str:
    """Lower-case ASCII letters and digits. Everything else but a line end becomes a space."""
    text = _NEGATION.sub(" not", text.lower())
    # In pieces, since sorting a long run of combining marks takes quadratic time.
    pieces = (text[start : start + _PIECE_LENGTH] for start in range(0, len(text), _PIECE_LENGTH))
    plain = _ACCENT.sub("", "".join(unicodedata.normalize("NFKD", piece) for piece in pieces))
    return plain.encode("ascii", "replace").translate(_KEEP_WORDS).decode()


def letters(text: str) -> str:
    """Only the letters and digits, so that a message is recognized however it was wrapped or quoted."""
    return "".join(fold(text).split())


def phrases(stems: Sequence[str]) -> Iterator[Phrase]:
    return chain(zip(stems), pairwise(stems), zip(stems, stems[1:], stems[2:], strict=False))


def singular(words: Iterable[str]) -> Phrase:
    """For the lists that are compared by spelling: by stem, an engineer would be an engine."""
    return tuple(word.removesuffix("s") for word in words)


class Vocabulary:
    """Every word that we know, with its stem, and the word lists of each language's words.toml.

    content/en/phrasings/words.toml explains each list.
    """

    def __init__(self, lists: Mapping[str, Mapping[str, Any]]) -> None:
        self._stemmers = {
            language: snowballstemmer.stemmer(words["stemmer"]) for language, words in lists.items()
        }
        self._stems: dict[str, str] = {}
        self.filler: set[str] = set()
        self.background: set[Phrase] = set()
        self.subject: set[Phrase] = set()
        self.neighbors: set[Phrase] = set()
        self.related: set[Phrase] = set()
        self.uncovered: set[Phrase] = set()
        self.unrelated: set[Phrase] = set()
        self.homonyms: set[Phrase] = set()
        self.approaches: dict[str, set[Phrase]] = {}
        self.synonyms: dict[str, set[Phrase]] = {}
        for language, words in lists.items():
            for stem, listed in words["stems"].items():
                self._stems.update(dict.fromkeys(fold(listed).split(), stem))
            self.filler.update(fold(words["filler"]).split())
            self.background.update(self._learn_phrases(words["background"], language))
            self.subject.update(self._learn_phrases(words["subject"], language))
            self.neighbors.update(self._learn_phrases(words["neighbors"], language))
            self.related.update(self._learn_phrases(words["related"], language))
            self.uncovered.update(map(singular, self._learn_entries(words["uncovered"], language)))
            self.unrelated.update(map(singular, self._learn_entries(words["unrelated"], language)))
            self.homonyms.update(self._learn_phrases(words["homonyms"], language))
            for name, listed in words["approaches"].items():
                self.approaches.setdefault(name, set()).update(self._learn_phrases(listed, language))
            for name, listed in words["synonyms"].items():
                self.synonyms.setdefault(name, set()).update(self._learn_phrases(listed, language))

    def learn(self, words: Sequence[str], language: str) -> list[str]:
        """The stems of our own text. A word that two languages share keeps the first stem that it got."""
        new = list(set(words).difference(self._stems))
        self._stems.update(zip(new, self._stemmers[language].stemWords(new), strict=True))
        return list(map(self._stems.__getitem__, words))

    def recognize(self, words: Iterable[str]) -> dict[str, str]:
        """The stem of each word that is ours, or another form of one of ours."""
        known_stems = set(self._stems.values())
        found = {}
        for word in words:
            guesses = (stemmer.stemWord(word) for stemmer in self._stemmers.values())
            stem = self._stems.get(word) or next((guess for guess in guesses if guess in known_stems), None)
            if stem:
                found[word] = stem
        return found

    def respell(self, words: Iterable[str]) -> dict[str, str]:
        """The stem of each word that looks like a typo of one of ours."""
        found = {}
        for word in words:
            if len(word) >= _SHORTEST_TYPO and (meant := self._nearest(word)):
                found[word] = self._stems[meant]
        return found

    def _nearest(self, typo: str) -> str | None:
        from difflib import get_close_matches

        similar = [word for word in self._stems if word[0] == typo[0] and abs(len(word) - len(typo)) <= 2]
        same_letters = [word for word in similar if sorted(word) == sorted(typo)]
        matches = get_close_matches(typo, same_letters, 1, _LIKENESS_OF_SWAPS)
        if not matches:
            matches = get_close_matches(typo, similar, 1, _LIKENESS)
        return matches[0] if matches else None

    def _learn_phrases(self, listed: str, language: str) -> list[Phrase]:
        """The stems of each entry in a list that is separated by commas or lines."""
        entries = self._learn_entries(listed, language)
        return [tuple(self._stems[word] for word in entry) for entry in entries]

    def _learn_entries(self, listed: str, language: str) -> list[list[str]]:
        """The words of each entry in such a list."""
        lines = fold(listed.replace(",", "\n"))
        self.learn(lines.split(), language)
        return [line.split() for line in lines.split("\n") if line.strip()]
