"""The first screen: for a newcomer, and for someone who has already run a session with an advisor."""

from typing import TYPE_CHECKING

from advisor_setup.blocks import Block, Gap, Line, Title
from advisor_setup.knowledge.text import moment, t
from advisor_setup.rules.config.snapshot import Snapshot
from advisor_setup.rules.diagnosis.verdict import Diagnosis, diagnose
from advisor_setup.rules.models.offers import Offers, is_a_name
from advisor_setup.rules.models.pairs import resolve
from advisor_setup.rules.snippets import VENUES
from advisor_setup.workbench.context import Context
from advisor_setup.workbench.diagnosis.view import finding_blocks
from advisor_setup.workbench.flow.work import Step, Work, yes_no

if TYPE_CHECKING:
    from advisor_setup.rules.usage.verdict import SessionResult
    from advisor_setup.workbench.flow.facts import Facts

_TAIL_BYTES = 8_000_000
"""How much of the last session is read, from its end. The first screen waits for it."""


def inspect(context: Context, work: Work) -> Step:
    """Says what this program is and what it found, and detects the answers that it can."""
    if work.ahead.get("scope") in ("elsewhere", *VENUES):
        # What is made for other machines must not depend on this one.
        return Step(facts={"for-team": "yes", "detected-route": "direct"})
    examiner = context.examiner
    examiner.begin()
    # A person is not kept waiting for the client's answer.
    snapshot = examiner.from_cache() if context.interactive else examiner.from_client()
    diagnosis = diagnose(snapshot)
    # The shell may yet clear up what `claude` means. If it does not, the plan says so.
    caveats = [found for found in diagnosis.findings if found.kind.caveat and found.id != "launch-unclear"]

    blocks: list[Block] = []
    # Another flow that hands over to this one has already shown the machine.
    if not {"errand", "unsaved-errand", "wanted"} & work.facts.keys():
        if context.interactive:
            blocks += [Title(t("setup.title")), Line(t("setup.introduction")), Gap()]
        if snapshot.programs:
            blocks.append(Line(_what_was_found(diagnosis), "quiet"))
        blocks += [*finding_blocks(context, caveats), Gap()]

    facts: Facts = {"for-team": "no"}
    return Step(
        blocks, facts=facts | _detected(snapshot), work=work._replace(shown=caveats if blocks else ())
    )


def detect(context: Context, work: Work) -> Step:
    """Detects the answers again once the user's shell has spoken: an alias may choose the connection."""
    return Step(facts=_detected(context.examiner.from_files()))


def is_returning(context: Context) -> bool:
    """Whether the user has saved an advisor, or had one in this project's last session."""
    snapshot = context.files.take()
    return _has_saved_advisor(snapshot) or _last_advised_session(context, snapshot) is not None


def greet(context: Context, work: Work) -> Step:
    """Recalls the last session to someone who gave it an advisor on the command line and saved nothing."""
    snapshot = context.files.take()
    session = None if _has_saved_advisor(snapshot) else _last_advised_session(context, snapshot)
    if not session or not session.main or not session.last_advisor:
        return Step(facts={"returning": "saved"})
    snapshot = context.examiner.from_cache()
    offers = Offers(snapshot)
    recalled = t(
        "setup.last-session",
        when=moment(session.time),
        main=resolve(snapshot, session.main).name,
        advisor=resolve(snapshot, session.last_advisor).name,
    )
    return Step(
        [Title(t("setup.title")), Line(f"{recalled} {_outcome(session)}"), Line(t("setup.unsaved")), Gap()],
        facts={
            "returning": "unsaved",
            "main-model": offers.usual_name(session.main),
            "advisor-model": offers.usual_name(session.last_advisor),
        },
    )


def _detected(snapshot: Snapshot) -> "Facts":
    facts: Facts = {
        "has-client": yes_no(snapshot.programs or snapshot.launch.names_other_program),
        "detected-route": "gateway" if snapshot.gateway else "direct",
    }
    if snapshot.billing != "unknown":
        facts["detected-billing"] = snapshot.billing
    if snapshot.provider:
        facts["detected-provider"] = snapshot.provider.id.replace("mantle", "bedrock")
    return facts


def _what_was_found(diagnosis: Diagnosis) -> str:
    snapshot = diagnosis.snapshot
    main, advisor = diagnosis.pair
    program = f"Claude Code {snapshot.installed}" if snapshot.installed else "Claude Code"
    if advisor:
        return t("setup.found.with-advisor", program=program, main=main.name, advisor=advisor.name)
    return t("setup.found.alone", program=program, main=main.name)


def _outcome(session: "SessionResult") -> str:
    if session.loss:
        return t("setup.last-outcome.lost")
    if session.consultations:
        return t("setup.last-outcome.consulted", count=len(session.consultations))
    return t("setup.last-outcome.unused")


def _has_saved_advisor(snapshot: Snapshot) -> bool:
    saved = snapshot.setting("advisorModel")
    return bool(saved and saved.value)


def _last_advised_session(context: Context, snapshot: Snapshot) -> "SessionResult | None":
    from advisor_setup.claude.transcripts.follow import latest
    from advisor_setup.claude.transcripts.locate import Locator

    # Not `context.locator`, which must wait until the shell has said whether an alias moves the folder.
    locator = Locator(context.machine, snapshot.config_dir)
    session = latest(locator.sessions(), tail_bytes=_TAIL_BYTES)
    models = (session.main, session.last_advisor)
    # The names go into a command, so they must be ones that Claude Code could have written.
    if all(name and is_a_name(name) for name in models):
        return session
    return None
