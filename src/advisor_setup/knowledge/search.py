"""Finds the pages that answer a description, a few keywords or a pasted error.

Wording is scored by naive Bayes: each term of the question counts by how much more a page's phrasings use
it than the others' do. A known error message outweighs any wording. No index is built or stored, since one
pass that counts only the question's terms is quicker.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from math import log1p
from typing import NamedTuple

from advisor_setup.errors import Error, Problem
from advisor_setup.knowledge import library
from advisor_setup.knowledge.corpus import PageTerms, load_corpus
from advisor_setup.knowledge.pages import page_ids
from advisor_setup.knowledge.vocabulary import Phrase, Vocabulary, fold, phrases

MAX_QUERY_BYTES = 1_000_000

# Chosen by leaving out each phrasing in turn and looking for its page. Results are flat around these values.
_SYNONYM_WEIGHT = 1.3
_PAIR_WEIGHT = 0.3
_BODY_WEIGHT = 0.45
_SMOOTHING = 0.1
_LENGTH_EFFECT = 0.4

_CLUE_SCORE = 4
_ERROR_SCORE_PER_LETTER = 10

_MOST_RESULTS = 4
_RUNNER_UP_SHARE = 0.35
_MOST_WORDS_RESPELLED = 60

Term = frozenset[Phrase]
"""A word, a pair of words, or a list of synonyms: the phrases that count as one thing."""


class _Question(NamedTuple):
    stems: list[str]
    """Of the words that we know and do not ignore, in order."""
    phrases: set[Phrase]
    unknown: set[str]


def search(query: str) -> list[str]:
    """Page ids, best first. Empty when nothing fits."""
    if len(query.encode(errors="replace")) > MAX_QUERY_BYTES:
        raise Problem(Error.TOO_LONG, megabytes=MAX_QUERY_BYTES // 10**6)
    if query.strip() in page_ids():
        return [query.strip()]
    vocabulary, entries, errors, clues = load_corpus(library.current())
    words = fold(query).split()
    question = _read(words, vocabulary)
    scores = _score_wording(_terms(question, vocabulary), entries)

    letters = "".join(words)
    quoted = [(page, _ERROR_SCORE_PER_LETTER * length) for page, length in _quotes(letters, errors)]
    quoted += [(page, _CLUE_SCORE) for page, _ in _quotes(letters, clues)]
    if not quoted and not _is_for_us(question, max(scores.values()), vocabulary):
        return []
    for page, score in quoted:
        scores[page] += score
    best = sorted(sorted(scores), key=scores.__getitem__, reverse=True)[:_MOST_RESULTS]
    return [page for page in best if scores[page] >= scores[best[0]] * _RUNNER_UP_SHARE]


def known_error(text: str) -> str | None:
    """The page that `search` gives for a text, if it holds an error message that we know."""
    letters = "".join(fold(text).split())
    return search(text)[0] if any(_quotes(letters, load_corpus(library.current()).errors)) else None


def _read(words: Sequence[str], vocabulary: Vocabulary) -> _Question:
    known = vocabulary.recognise(set(words), respell=len(words) <= _MOST_WORDS_RESPELLED)
    telling = [word for word in words if word not in vocabulary.ignored]
    return _Question(
        stems=[known[word] for word in telling if word in known],
        phrases=set(phrases([known.get(word, "") for word in words])),
        unknown={word for word in telling if word not in known and word.isalpha()},
    )


def _terms(question: _Question, vocabulary: Vocabulary) -> dict[Term, float]:
    return {
        **{Term({(stem,)}): 1 for stem in dict.fromkeys(question.stems)},
        **{Term({pair}): _PAIR_WEIGHT for pair in dict.fromkeys(pairwise(question.stems))},
        **{Term(same): _SYNONYM_WEIGHT for same in vocabulary.synonyms.values() if same & question.phrases},
    }


def _score_wording(weights: Mapping[Term, float], entries: Mapping[str, PageTerms]) -> dict[str, float]:
    terms_of: dict[Phrase, list[Term]] = {}
    for term in weights:
        for phrase in term:
            terms_of.setdefault(phrase, []).append(term)
    average_length = sum(len(entry.phrasings) for entry in entries.values()) / len(entries)
    uses: dict[Term, dict[str, float]] = {term: defaultdict(float) for term in weights}
    for page, entry in entries.items():
        length = 1 + _LENGTH_EFFECT * (len(entry.phrasings) / average_length - 1)
        for phrase in filter(terms_of.__contains__, phrases(entry.phrasings)):
            for term in terms_of[phrase]:
                uses[term][page] += 1 / length
        for term in {term for phrase in terms_of.keys() & zip(entry.body) for term in terms_of[phrase]}:
            uses[term][page] += _BODY_WEIGHT
    scores = dict.fromkeys(entries, 0.0)
    for term, by_page in uses.items():
        usual = _SMOOTHING + sum(by_page.values()) / len(entries)
        for page, count in by_page.items():
            scores[page] += weights[term] * log1p(count / usual)
    return scores


def _quotes(letters: str, messages: Mapping[str, str]) -> Iterator[tuple[str, int]]:
    """The page and length of each fragment that the question holds, however it was wrapped or quoted."""
    for page, fragments in messages.items():
        for fragment in fragments.splitlines():
            parts = [fold(part).replace(" ", "") for part in fragment.split("…")]
            if all(part in letters for part in parts):
                yield page, sum(map(len, parts))


def _is_for_us(question: _Question, best_score: float, vocabulary: Vocabulary) -> bool:
    """Some page always scores best. A question that does not name our subject has to score well, too."""
    if not vocabulary.homonyms.isdisjoint(phrases(question.stems)):
        return False
    if vocabulary.subject & question.phrases:
        return True
    if not question.stems:
        return False
    size = len(set(question.stems)) + len(question.unknown)
    # One rare keyword is enough; a sentence collects some points by chance.
    by_chance = min(2.5 * size - 1, 7)
    against = 3 * len(question.unknown) + 10 * len(vocabulary.unrelated & question.phrases)
    in_favour = 3 * len(vocabulary.related & question.phrases)
    return best_score + in_favour > by_chance + against
