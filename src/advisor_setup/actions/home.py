"""The home menu, for someone who comes back: what they have set up, and taking it away."""

from typing import TYPE_CHECKING, get_args

from advisor_setup.blocks import Block, Choice, Gap, Line, Title
from advisor_setup.knowledge.text import moment, t
from advisor_setup.rules.approach import Checkable
from advisor_setup.rules.config.snapshot import Snapshot
from advisor_setup.rules.diagnosis.verdict import diagnose
from advisor_setup.rules.models.offers import Offers, is_a_name
from advisor_setup.rules.models.pairs import resolve
from advisor_setup.workbench.context import Context
from advisor_setup.workbench.diagnosis.view import finding_blocks
from advisor_setup.workbench.flow.work import Step, Work
from advisor_setup.workbench.results import Proposal
from advisor_setup.workbench.set_up import removal, set_up_approaches

if TYPE_CHECKING:
    from advisor_setup.rules.usage.verdict import SessionResult
    from advisor_setup.workbench.flow.facts import Facts

_TAIL_BYTES = 8_000_000
"""How much of the last session is read, from its end. The first screen waits for it."""


def is_returning(context: Context) -> bool:
    """Whether the user has set an approach up, or had an advisor in this project's last session."""
    snapshot = context.files.take()
    return bool(set_up_approaches(context.machine, snapshot) or _last_advised_session(context, snapshot))


def greet(context: Context, work: Work) -> Step:
    """Finds the approach that the menu is about. Failing one, it recalls the advisor of the last session."""
    snapshot = context.files.take()
    if approaches := set_up_approaches(context.machine, snapshot):
        return Step(facts={"returning": "saved", "subject": approaches[0]})
    session = _last_advised_session(context, snapshot)
    if not session or not session.main or not session.last_advisor:
        return Step(facts={"returning": "saved", "subject": "advisor"})

    snapshot = context.examiner.from_cache()
    offers = Offers(snapshot)
    main, advisor = offers.usual_name(session.main), offers.usual_name(session.last_advisor)
    facts: Facts = {
        "returning": "unsaved",
        "subject": "advisor",
        "main-model": main,
        "advisor-model": advisor,
    }
    recalled = t(
        "home.last-session",
        when=moment(session.time),
        main=resolve(snapshot, session.main).name,
        advisor=resolve(snapshot, session.last_advisor).name,
    )
    blocks: list[Block] = [
        Title(t("setup.title")),
        Line(f"{recalled} {_outcome(session)}"),
        Line(t("home.unsaved")),
    ]
    blockers = diagnose(snapshot.launched({"--model": main, "--advisor": advisor})).blockers
    if causes := [found for found in blockers if found.kind.gate]:
        blocks += [Gap(), Line(t("home.off-now"), "bad", is_verdict=True), *finding_blocks(context, causes)]
        facts["likely-errand"] = "fix"
    return Step([*blocks, Gap()], facts=facts)


def list_set_up(context: Context, work: Work) -> Step:
    """The menu of what can be removed. With one entry, there is nothing to ask."""
    approaches = set_up_approaches(context.machine, context.files.take()) or ["advisor"]
    choices = [Choice(approach, t(f"home.approaches.{approach}")) for approach in approaches]
    facts: Facts = {"unwanted": approaches[0], "set-up": "one" if len(approaches) == 1 else "several"}
    return Step(facts=facts, work=work.offering("approaches", choices))


def remove(context: Context, work: Work) -> Step | Proposal[Step]:
    from advisor_setup.workbench.edit.propose import propose  # The first prompt should not wait for it.

    approach: Checkable = work.choice("unwanted", get_args(Checkable))
    snapshot = context.files.take()
    changes = removal(context.machine, snapshot, approach)
    if not changes:
        return Step([Line(t("home.not-ours"), "warn")], facts={"saved": "unchanged"})
    outcome = propose(context, snapshot, changes)
    if not isinstance(outcome, Proposal):
        return outcome
    blocks = [Gap(), Line(t(f"home.removes.{approach}")), *outcome.preview.blocks]
    return outcome._replace(preview=outcome.preview._replace(blocks=blocks))


def _outcome(session: "SessionResult") -> str:
    if session.loss:
        return t("home.last-outcome.lost")
    if session.consultations:
        return t("home.last-outcome.consulted", count=len(session.consultations))
    return t("home.last-outcome.unused")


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
