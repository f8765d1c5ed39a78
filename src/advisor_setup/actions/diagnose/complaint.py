"""Makes sense of the text that was given to `troubleshoot`: an error, a description or a command.

The words narrow it down to a few pages, and what this machine shows decides between them.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple, get_args

from advisor_setup.knowledge import library
from advisor_setup.knowledge.text import strings_in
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


class Complaint(NamedTuple):
    topic: str | None = None
    """The page that answers it, if we are sure."""
    subject: Checkable | None = None
    """The approach that the words are about, if they say."""
    nearest: Sequence[str] = ()
    """The pages that may help, where there is no topic."""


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
    named = _named_approach(text)
    if found.pages == [text] or known_error(text):
        return error_complaint(found.pages[0], diagnosis)

    findings = [one for one in with_other_approaches(diagnosis).findings if one.id not in NOT_SET_UP]
    pages = [page for page in found.pages if _can_apply(page, diagnosis, findings, named)]
    tied = [page for page in found.tied if page in pages]
    if topic := _page_of_a_finding(tied or pages, findings, named):
        return Complaint(topic, subject_of(topic) or named)

    # Someone who has set an approach up is not asking how to.
    in_use = approaches_in_use(diagnosis.snapshot)
    tied = [page for page in tied if page not in _HOW_TO_SET_UP or subject_of(page) not in in_use] or tied
    is_last_one_left = len(tied) == 1 and len(found.tied) > 1
    if tied and (found.strong or is_last_one_left):
        return Complaint(tied[0], subject_of(tied[0]) or named)
    likeliest = tied if named == "advisor" else tied[:1]
    if was_consulted and any(page in _ABOUT_SPENDING for page in likeliest):
        return Complaint("advisor-cost", "advisor")
    return Complaint(None, named or (subject_of(pages[0]) if pages else None), pages)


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
    for approach in approaches_in_use(diagnosis.snapshot):
        findings = about(diagnosis, approach).findings
        if any(one.severity != "note" and not one.kind.bears_on_every_approach for one in findings):
            return approach
    return None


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


def _named_approach(text: str) -> Checkable | None:
    """Of several, the advisor comes first, because its pages cover its part in the others."""
    lowered = text.lower()
    # People write in their own language, whichever one the screens are in.
    languages = [
        strings_in(library.CONTENT / name / "strings/troubleshoot.toml") for name in library.languages()
    ]
    approaches: tuple[Checkable, ...] = get_args(Checkable)
    for approach in approaches:
        names = (name for strings in languages for name in strings[f"names.{approach}"].split(", "))
        if any(name in lowered for name in names):
            return approach
    return None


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
