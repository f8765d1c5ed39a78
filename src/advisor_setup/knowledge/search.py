"""Finds the pages that answer a description, a few keywords or a pasted error.

Wording is scored by naive Bayes: each term of the question counts by how much more a page's phrasings use
it than the others' do. A known error message outweighs any wording. Some page always scores best, so
what matters is how far it stands out. No index is built or stored, since one pass that counts only the
question's terms is quicker.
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

# Chosen by leaving phrasings out and looking for their pages. Results are flat around these values.
_SYNONYM_WEIGHT = 1.3
_PAIR_WEIGHT = 0.3
_FILLER_WEIGHT = 0.3
_BODY_WEIGHT = 0.7
_SMOOTHING = 0.1
_LENGTH_EFFECT = 0.4

_CLUE_SCORE = 4
_ERROR_SCORE_PER_LETTER = 10

# What a strong match needs: a lead on the average page, and on the next one.
_LEAD = 5
_LEAD_PER_WORD = 2
_MARGIN = 0.5

_MOST_RESULTS = 4
_RUNNER_UP_SHARE = 0.35
_MOST_WORDS_RESPELLED = 60

Term = frozenset[Phrase]
"""A word, a pair of words, or a list of synonyms: the phrases that count as one thing."""


class Found(NamedTuple):
    pages: list[str]
    """Their ids, best first. Empty when nothing fits."""
    strong: bool = False
    """Whether the first is the answer, and not just the nearest."""


class _Question(NamedTuple):
    stems: list[str]
    """Of every word in order, and empty for one that we do not know."""
    telling: list[str]
    """The stems of the words that we know, without filler."""
    phrases: set[Phrase]
    unknown: set[str]
    unrelated: set[Phrase]

    @property
    def size(self) -> int:
        return len(set(self.telling)) + len(self.unknown)


def search(query: str) -> Found:
    if len(query.encode(errors="replace")) > MAX_QUERY_BYTES:
        raise Problem(Error.TOO_LONG, megabytes=MAX_QUERY_BYTES // 10**6)
    if query.strip() in page_ids():
        return Found([query.strip()], strong=True)
    vocabulary, entries, errors, clues = load_corpus(library.current())
    words = fold(query).split()
    question = _read(words, vocabulary)
    scores = _score_wording(_terms(question, vocabulary), entries)
    average = sum(scores.values()) / len(scores)

    letters = "".join(words)
    sure = [(page, _ERROR_SCORE_PER_LETTER * length) for page, length in _quotes(letters, errors)]
    quoted = sure + [(page, _CLUE_SCORE) for page, _ in _quotes(letters, clues)]
    if not quoted and not _is_for_us(question, max(scores.values()) - average, vocabulary):
        return Found([])
    for page, score in quoted:
        scores[page] += score
    ranked = sorted(sorted(scores), key=scores.__getitem__, reverse=True)[:_MOST_RESULTS]
    best, second = scores[ranked[0]], scores[ranked[1]]
    stands_out = best - average >= min(_LEAD_PER_WORD * question.size, _LEAD) and best - second >= _MARGIN
    return Found(
        [page for page in ranked if scores[page] >= best * _RUNNER_UP_SHARE], bool(sure) or stands_out
    )


def known_error(text: str) -> str | None:
    """The page that `search` gives for a text, if it holds an error message that we know."""
    letters = "".join(fold(text).split())
    return search(text).pages[0] if any(_quotes(letters, load_corpus(library.current()).errors)) else None


def _read(words: Sequence[str], vocabulary: Vocabulary) -> _Question:
    known = vocabulary.recognise(set(words))
    strange = {word for word in words if word not in known and word.isalpha()} - vocabulary.filler
    if len(words) <= _MOST_WORDS_RESPELLED:
        known |= vocabulary.respell(strange)
    stems = [known.get(word, "") for word in words]
    return _Question(
        stems,
        telling=[known[word] for word in words if word in known and word not in vocabulary.filler],
        phrases=set(phrases(stems)),
        unknown=strange.difference(known),
        unrelated=vocabulary.unrelated_in(words),
    )


def _terms(question: _Question, vocabulary: Vocabulary) -> dict[Term, float]:
    return {
        **{Term({(stem,)}): _FILLER_WEIGHT for stem in dict.fromkeys(question.stems)},
        **{Term({(stem,)}): 1 for stem in dict.fromkeys(question.telling)},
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


def _is_for_us(question: _Question, lead: float, vocabulary: Vocabulary) -> bool:
    """A question that does not name our subject needs a page that leads the average one by far."""
    if not vocabulary.homonyms.isdisjoint(phrases(question.telling)):
        return False
    if vocabulary.subject & question.phrases:
        return True
    if not question.telling:
        return False
    # One rare keyword is enough; a sentence collects some points by chance.
    by_chance = min(2.5 * question.size - 1, 8)
    against = 2 * len(question.unknown) + 10 * len(question.unrelated)
    return lead + 4 * len(vocabulary.related & question.phrases) > by_chance + against
