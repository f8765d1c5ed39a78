"""Makes sense of the text that was given to `troubleshoot`: an error, a description or a command.

The words narrow it down to a few pages, and what this machine shows decides between them.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple, cast

from advisor_setup.knowledge import library
from advisor_setup.rules.approach import Checkable
from advisor_setup.rules.diagnosis.approaches import (
    about,
    approaches_in_use,
    leading_approach,
    with_other_approaches,
)
from advisor_setup.rules.diagnosis.findings import Finding
from advisor_setup.rules.diagnosis.verdict import Diagnosis
from advisor_setup.rules.usage.verdict import SessionResult

NOT_SET_UP = ("no-advisor-configured", "opusplan-not-chosen", "no-custom-agent")
"""The findings which say that nobody has chosen an approach. That is no fault in itself."""

_VARIABLE = re.compile(r"\w+=")
_PROGRAM = re.compile(r"(?:^|[/\\])claude(?:\.exe|\.cmd)?$")

# The diagnosis sees these faults wherever they are. Without such a finding, the words meant something else.
_ALWAYS_FOUND = ("claude-not-found", "client-too-old", "settings-invalid-json")
_HOW_TO_SET_UP = ("enable-advisor", "use-opusplan", "use-a-subagent")
_ABOUT_SPENDING = ("advisor-cost", "is-it-worth-it", "context-doubles", "usage-not-counted", "prompt-cache")
_USUAL_PAGE = {
    "model": "model-not-applied",
    "opusplan": "opusplan-not-switching",
    "subagent": "subagent-not-running",
}


class Complaint(NamedTuple):
    topic: str | None = None
    """The page that answers it, if we are sure."""
    subject: Checkable | None = None
    """The approach that the words are about, if they say."""
    nearest: Sequence[str] = ()
    """The pages that may help, where there is no topic."""
    is_ambiguous: bool = False
    """The words fit another approach too, and no finding decides, so `subject` is only the likelier one."""


def is_command(text: str) -> bool:
    """Whether it is one line that starts `claude` with an option, unlike "claude never asks the advisor"."""
    words = [word for word in text.split() if not _VARIABLE.match(word)]
    if "\n" in text or len(words) < 2 or not _PROGRAM.search(words[0]) or not words[1].startswith("-"):
        return False
    from advisor_setup.knowledge.search import known_error

    return known_error(text) is None


def read_complaint(text: str, diagnosis: Diagnosis, *, was_consulted: bool) -> Complaint:
    from advisor_setup.knowledge.pages import subject_of
    from advisor_setup.knowledge.search import known_error, search

    found = search(text)
    if found.pages == [text] or known_error(text):
        return error_complaint(found.pages[0], diagnosis)

    mentioned = _mentioned_approach(text)
    # Every approach has models, so words about a model rule none of them out.
    named = None if mentioned == "model" else mentioned
    findings = [one for one in with_other_approaches(diagnosis).findings if one.id not in NOT_SET_UP]
    pages = [page for page in found.pages if _can_apply(page, diagnosis, findings, named)]
    tied = [page for page in found.tied if page in pages]
    if topic := _page_of_a_finding(tied or pages, findings, named):
        return Complaint(topic, subject_of(topic) or mentioned)

    # Someone who has set an approach up is not asking how to.
    in_use = approaches_in_use(diagnosis.snapshot)
    tied = [page for page in tied if page not in _HOW_TO_SET_UP or subject_of(page) not in in_use] or tied
    if tied and found.strong:
        return Complaint(tied[0], subject_of(tied[0]) or mentioned)

    meant = _approaches_meant(tied if mentioned else tied or pages[:1], mentioned, in_use)
    at_fault = None if named else _suspect_at_fault(diagnosis, meant, mentioned)
    subject = at_fault or (meant[0] if meant else None)
    likeliest = tied if named == "advisor" else tied[:1]
    if at_fault and at_fault != "advisor" and meant:
        topic = _faults(diagnosis, at_fault)[0].page
    elif len(tied) == 1 and len(found.tied) > 1:  # This machine has ruled the others out.
        topic, subject = tied[0], subject_of(tied[0]) or subject
    elif was_consulted and any(page in _ABOUT_SPENDING for page in likeliest):
        topic, subject = "advisor-cost", "advisor"
    elif mentioned and subject != "advisor" and len(meant) == 1:
        topic = next((page for page in tied if subject_of(page) == subject), None)
    if topic:
        return Complaint(topic, subject)
    return Complaint(None, subject, _pages_on(subject, pages), is_ambiguous=not at_fault and len(meant) > 1)


def _approaches_meant(
    pages: Sequence[str], mentioned: Checkable | None, in_use: Sequence[Checkable]
) -> list[Checkable]:
    """Those that the words and their best pages can be about, the likeliest first."""
    from advisor_setup.knowledge.pages import subject_of

    if mentioned and mentioned != "model":
        return [mentioned]
    meant = list(dict.fromkeys(subject for page in pages if (subject := subject_of(page))))
    if not mentioned:
        return meant
    if set(meant) <= {"advisor"}:
        return [*meant, "opusplan" if "opusplan" in in_use else "model"]
    return sorted(meant, key=lambda approach: approach == "advisor")


def _suspect_at_fault(
    diagnosis: Diagnosis, meant: Sequence[Checkable], mentioned: Checkable | None
) -> Checkable | None:
    """The first approach that has a fault, of those that could give rise to the complaint."""
    if not meant:
        return approach_at_fault(diagnosis)
    suspects = list(meant)
    if mentioned and meant[0] != "advisor":  # A wrong model can come from any of these.
        suspects += ["model", *(one for one in approaches_in_use(diagnosis.snapshot) if one != "advisor")]
    return next((approach for approach in suspects if _faults(diagnosis, approach)), None)


def _pages_on(subject: Checkable | None, pages: Sequence[str]) -> Sequence[str]:
    """The advisor has most of the pages, and they must not crowd out those of another approach."""
    from advisor_setup.knowledge.pages import subject_of

    if subject is None or subject == "advisor" or not pages:
        return pages
    return [page for page in pages if subject_of(page) == subject] or [_USUAL_PAGE[subject]]


def error_complaint(page: str, diagnosis: Diagnosis) -> Complaint:
    """For an error message that we know. It may come from another machine, so no finding has to back it."""
    from advisor_setup.knowledge.pages import subject_of

    if page == "gateway-connection" and not diagnosis.snapshot.gateway:
        return Complaint(None, "model")  # Without a gateway, the same errors come from a model or a key.
    return Complaint(page, subject_of(page))


def has_advisor(diagnosis: Diagnosis) -> bool:
    """Whether one is chosen, whether or not it works, or the last session had one."""
    session = diagnosis.session
    had_one = session is not None and bool(session.last_advisor or session.loss)
    return had_one or leading_approach(diagnosis) == "advisor"


def approach_at_fault(diagnosis: Diagnosis) -> Checkable | None:
    """The first one in use that has a fault of its own."""
    return next((one for one in approaches_in_use(diagnosis.snapshot) if _faults(diagnosis, one)), None)


def _faults(diagnosis: Diagnosis, approach: Checkable) -> list[Finding]:
    return [
        found
        for found in about(diagnosis, approach).findings
        if found.severity != "note" and found.id not in NOT_SET_UP and not found.kind.bears_on_every_approach
    ]


def likeliest_trouble(diagnosis: Diagnosis) -> Checkable:
    """For someone with no advisor who gave no words. They may have come because they want one."""
    has_opusplan = "opusplan" in approaches_in_use(diagnosis.snapshot)
    return approach_at_fault(diagnosis) or ("opusplan" if has_opusplan else "advisor")


def likeliest_subject(diagnosis: Diagnosis) -> Checkable:
    """For a complaint that does not say what it is about."""
    failure = diagnosis.session.failure if diagnosis.session else None
    if failure and failure.model:
        return "model"
    if has_advisor(diagnosis):
        return "advisor"
    if "opusplan" in approaches_in_use(diagnosis.snapshot):
        return approach_at_fault(diagnosis) or "opusplan"
    return approach_at_fault(diagnosis) or "model"


def has_failed(text: str, session: SessionResult | None) -> bool:
    """Whether the request in question is over, so that waiting for it cannot help."""
    if "api error" in text.lower():
        return True
    if session is None or not session.turn_ended:
        return False
    cut_off = bool(session.consultations) and session.consultations[-1].outcome == "no-result"
    return bool(session.failure) or cut_off


def _mentioned_approach(text: str) -> Checkable | None:
    from advisor_setup.knowledge.corpus import load_corpus
    from advisor_setup.knowledge.question import read_question

    return cast("Checkable | None", read_question(text, load_corpus(library.current()).vocabulary).approach)


def _can_apply(page: str, diagnosis: Diagnosis, findings: Sequence[Finding], named: Checkable | None) -> bool:
    from advisor_setup.knowledge.pages import subject_of

    if page in _ALWAYS_FOUND:
        return any(one.page == page for one in findings)
    if page == "gateway-connection":
        return diagnosis.snapshot.gateway is not None
    return subject_of(page) != "advisor" or named == "advisor" or has_advisor(diagnosis)


def _page_of_a_finding(
    pages: Sequence[str], findings: Sequence[Finding], named: Checkable | None
) -> str | None:
    """Of these pages, the one that explains the gravest finding."""
    from advisor_setup.knowledge.pages import subject_of

    if pages and pages[0] in _ABOUT_SPENDING:
        pages = [*pages, "same-model-advisor"]
    # Where the words name an approach, no other approach's page can take the place of the first.
    rivals = [page for page in pages[1:] if named is None or subject_of(page) in (named, None)]
    return next((one.page for one in findings if one.page in (*pages[:1], *rivals)), None)
