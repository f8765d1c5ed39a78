"""Finds the pages that answer a description, a few keywords or a pasted error.

Wording is scored by naive Bayes: each term of the question counts by how much more a page's phrasings use
it than the others' do. Pages on another approach than the one it names count for less, and a known error
message outweighs any wording. Some page always scores best, so what matters is how far it stands out. No
index is built or stored, since one pass that counts only the question's terms is quicker.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from math import log1p
from pathlib import Path
from typing import NamedTuple

from advisor_setup.errors import Error, Problem
from advisor_setup.knowledge import library
from advisor_setup.knowledge.corpus import PageTerms, load_corpus
from advisor_setup.knowledge.pages import page_files, page_ids, subject_of
from advisor_setup.knowledge.question import Question, Term, read_question
from advisor_setup.knowledge.vocabulary import Phrase, Vocabulary, letters, phrases

MAX_QUERY_BYTES = 1_000_000

# Chosen on public reports and on tests/data/queries.jsonl. Results are flat around these values.
_BODY_WEIGHT = 0.4
_SMOOTHING = 0.1
_LENGTH_EFFECT = 0.7

# So that "Opus is missing in VS Code" finds a page on models, and not the advisor's on editors.
_OTHER_APPROACH_WEIGHT = 0.67

_CLUE_SCORE = 4
_ERROR_SCORE_PER_LETTER = 10

# A strong match leads the average page by this many points, or by fewer for a question of a word or two.
_LEAD = 5
_LEAD_PER_WORD = 2
# It also beats the second page by this share of its lead, since a long question gives every page points.
_MARGIN = 0.22

_MOST_RESULTS = 4


class Found(NamedTuple):
    pages: list[str]
    """Their ids, best first. Empty when nothing fits."""
    strong: bool = False
    """Whether the first is the answer, and not just the nearest."""
    tied: Sequence[str] = ()
    """The first page and those that the words cannot tell from it, best first."""


def search(query: str) -> Found:
    if len(query.encode(errors="replace")) > MAX_QUERY_BYTES:
        raise Problem(Error.TOO_LONG, megabytes=MAX_QUERY_BYTES // 10**6)
    if query.strip() in page_ids():
        return Found([query.strip()], strong=True, tied=[query.strip()])
    corpus = load_corpus(library.current())
    question = read_question(query, corpus.vocabulary)
    scores = _score_wording(question.weights, corpus.pages)
    average = sum(scores.values()) / len(scores)

    pasted = letters(query)
    errors = list(_quoted(pasted, corpus.errors))
    clues = list(_quoted(pasted, corpus.clues))
    if not errors:
        if _is_about_something_else(question, corpus.vocabulary):
            return Found([])
        if not (clues or _fits(question, max(scores.values()) - average, corpus.vocabulary)):
            return Found([])
    for page in _on_other_approaches(scores, question.approach):
        scores[page] *= _OTHER_APPROACH_WEIGHT
    for page, length in errors:
        scores[page] += _ERROR_SCORE_PER_LETTER * length
    for page, _ in clues:
        scores[page] += _CLUE_SCORE
    ranked = _rank(scores)
    if errors:
        # Only another page that quotes the message is worth naming beside it.
        quoting = [page for page in ranked if page in dict(errors)]
        return Found(quoting, strong=True, tied=quoting)
    lead = scores[ranked[0]] - average
    tied = [page for page in ranked if scores[ranked[0]] - scores[page] <= _MARGIN * lead]
    stands_out = len(tied) == 1 and lead >= min(_LEAD_PER_WORD * question.size, _LEAD)
    return Found(ranked, stands_out, tied)


def known_error(text: str) -> str | None:
    """The page that `search` gives for a text, if it holds an error message that we know."""
    if any(_quoted(letters(text), load_corpus(library.current()).errors)):
        return search(text).pages[0]
    return None


def _on_other_approaches(pages: Iterable[str], named: str | None) -> list[str]:
    """The pages on the model and its effort hold for opusplan and subagents too."""
    relevant = (None, named) if named == "advisor" else (None, named, "model")
    return [page for page in pages if named and subject_of(page) not in relevant]


def _rank(scores: Mapping[str, float]) -> list[str]:
    """The best pages that match at all. A merged page is there once, under the id that scores higher."""
    files = page_files(library.current())
    best_ids: dict[Path, str] = {}
    for page in sorted(scores, key=lambda page: (-scores[page], page)):
        if scores[page] > 0:
            best_ids.setdefault(files[page], page)
    return list(best_ids.values())[:_MOST_RESULTS]


def _score_wording(weights: Mapping[Term, float], pages: Mapping[str, PageTerms]) -> dict[str, float]:
    scores = dict.fromkeys(pages, 0.0)
    for term, uses in _count_uses(weights, pages).items():
        usual = _SMOOTHING + sum(uses.values()) / len(pages)
        for page, count in uses.items():
            scores[page] += weights[term] * log1p(count / usual)
    return scores


def _count_uses(terms: Mapping[Term, float], pages: Mapping[str, PageTerms]) -> dict[Term, dict[str, float]]:
    """How often each page uses each term. A page with many phrasings needs more uses to count the same."""
    terms_of: dict[Phrase, list[Term]] = {}
    for term in terms:
        for phrase in term:
            terms_of.setdefault(phrase, []).append(term)
    average_length = sum(len(page.phrasings) for page in pages.values()) / len(pages)
    uses: dict[Term, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for page_id, page in pages.items():
        length = 1 + _LENGTH_EFFECT * (len(page.phrasings) / average_length - 1)
        for phrase in filter(terms_of.__contains__, phrases(page.phrasings)):
            for term in terms_of[phrase]:
                uses[term][page_id] += 1 / length
        in_body = terms_of.keys() & zip(page.body)
        for term in {term for phrase in in_body for term in terms_of[phrase]}:
            uses[term][page_id] += _BODY_WEIGHT
    return uses


def _quoted(pasted: str, messages: Mapping[str, str]) -> Iterator[tuple[str, int]]:
    """The page and length of each fragment of a message that is among the pasted letters."""
    for page, fragments in messages.items():
        for fragment in fragments.splitlines():
            parts = [letters(part) for part in fragment.split("…")]
            if all(part in pasted for part in parts):
                yield page, sum(map(len, parts))


def _is_about_something_else(question: Question, vocabulary: Vocabulary) -> bool:
    """Another kind of advisor, or a part of Claude Code that we do not cover, however well a page fits."""
    if not vocabulary.homonyms.isdisjoint(phrases(question.telling)):
        return True
    is_ours = question.approach or question.phrases & (vocabulary.subject | vocabulary.neighbors)
    return bool(question.uncovered) and not is_ours


def _fits(question: Question, lead: float, vocabulary: Vocabulary) -> bool:
    """A question that does not name our subject needs a page that leads the average one by far."""
    if lead <= 0:
        return False
    if vocabulary.subject & question.phrases:
        return True
    if not question.telling:
        return False
    # One rare keyword is enough, but a sentence collects some points by chance.
    by_chance = min(3 * question.size - 1, 8)
    for_us = lead + 4 * len((vocabulary.neighbors | vocabulary.related) & question.phrases)
    against = by_chance + len(question.unknown) + 10 * len(question.unrelated)
    return for_us > against
