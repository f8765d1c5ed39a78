"""Reads what someone typed or pasted into search terms, each with a weight."""

import re
from itertools import pairwise
from typing import NamedTuple

from advisor_setup.knowledge.vocabulary import Phrase, Vocabulary, fold, phrases, singular

Term = frozenset[Phrase]
"""A word, a pair of words, or a list of synonyms: the phrases that count as one thing."""

# An ordinary word weighs 1.
_SYNONYMS_WEIGHT = 0.7
_PAIR_WEIGHT = 0.5
_FILLER_WEIGHT = 0.3
_BACKGROUND_WEIGHT = 0.5

_MOST_WORDS_RESPELLED = 60

_TAG = re.compile(
    r"\A[^\w\[]*(?:\[[\w /-]{1,20}\]"
    r"|(?:bug|chore|docs|feat|feature|feature request|fix)(?:\((.{1,40}?)\))?:)",
    re.IGNORECASE,
)
"""What a tracker puts before a title, such as `[BUG]` or `fix(cli):`. The scope, `cli`, is kept."""

_VERSION = re.compile(r"\bv?\d+(?:\.\d+)+|\b\d\d?\b")
"""A version of Claude Code or of a model. Three digits are kept, since they may be an HTTP status."""

_IDENTIFIER = re.compile(r"\b[A-Z]?[a-z]+[A-Z]\w*")
_CAPITAL = re.compile(r"(?=[A-Z])")


class Question(NamedTuple):
    weights: dict[Term, float]
    phrases: set[Phrase]
    """Every run of one to three stems."""
    telling: list[str]
    """The stems of the words that we know, in order and without filler."""
    unknown: set[str]
    uncovered: set[Phrase]
    """The parts of Claude Code that it names and that we do not cover."""
    unrelated: set[Phrase]
    """The words that belong to other fields."""
    approach: str | None
    """The approach that it names. Of several, the one that words.toml lists first."""

    @property
    def size(self) -> int:
        return len(set(self.telling)) + len(self.unknown)


def read_question(text: str, vocabulary: Vocabulary) -> Question:
    words = _words(text)
    known = vocabulary.recognize(set(words))
    strange = {word for word in words if word not in known and word.isalpha()} - vocabulary.filler
    if len(words) <= _MOST_WORDS_RESPELLED:
        known |= vocabulary.respell(strange)
    # A word that we do not know stays as an empty stem, so that its neighbors do not become a pair.
    stems = [known.get(word, "") for word in words]
    telling = [known[word] for word in words if word in known and word not in vocabulary.filler]
    spelled = set(phrases(singular(words)))
    asked = set(phrases(stems))
    return Question(
        _weights(stems, telling, vocabulary),
        asked,
        telling,
        unknown=strange.difference(known),
        uncovered=vocabulary.uncovered & spelled,
        unrelated=vocabulary.unrelated & spelled,
        approach=next((name for name, names in vocabulary.approaches.items() if names & asked), None),
    )


def _words(text: str) -> list[str]:
    """Without versions or tags. An identifier such as `effortLevel` is followed by its own words."""
    text = _VERSION.sub(" ", _TAG.sub(r"\1 ", text))
    text = _IDENTIFIER.sub(lambda match: f"{match[0]} {_CAPITAL.sub(' ', match[0])}", text)
    return fold(text).split()


def _weights(stems: list[str], telling: list[str], vocabulary: Vocabulary) -> dict[Term, float]:
    weights: dict[Term, float] = {}
    for word in zip(stems):
        weights[Term({word})] = _FILLER_WEIGHT
    for word in zip(telling):
        weights[Term({word})] = _BACKGROUND_WEIGHT if word in vocabulary.background else 1
    for pair in pairwise(stems):
        is_telling = vocabulary.background.isdisjoint(zip(pair))
        weights[Term({pair})] = _PAIR_WEIGHT if is_telling else _PAIR_WEIGHT * _BACKGROUND_WEIGHT
    asked = set(phrases(stems))
    for synonyms in vocabulary.synonyms.values():
        if synonyms & asked:
            weights[Term(synonyms)] = _SYNONYMS_WEIGHT
    return weights
