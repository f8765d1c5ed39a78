"""Puts a launch to the running client, which was started with no options, agents or plugins."""

from advisor_setup.claude.client.conversation import Conversation
from advisor_setup.claude.client.replies import Applied, Opening
from advisor_setup.rules.config.briefing import Silence
from advisor_setup.rules.config.snapshot import Snapshot
from advisor_setup.rules.diagnosis.verdict import Answer
from advisor_setup.rules.models.pairs import (
    Resolved,
    changes_in_plan_mode,
    effective_pair,
    is_as_saved,
    main_model,
    option,
    starts_in_plan_mode,
)
from advisor_setup.rules.models.roles import Told

_EFFORT_KEYS = {"effortLevel", "modelSettings"}


def answer_about(snapshot: Snapshot, conversation: Conversation, opening: Opening) -> Answer | Silence:
    main = main_model(snapshot)
    if is_as_saved(snapshot):
        at_start = usual = opening.applied
        plan = opening.plan
    elif main.is_stray_default:
        return Silence.LAUNCH_LINE
    else:
        applied = _apply(snapshot, conversation, opening, main)
        plan = conversation.plan_model() if changes_in_plan_mode(main) else None
        first = applied
        if changes_in_plan_mode(main) and starts_in_plan_mode(snapshot):
            first = _apply(snapshot, conversation, opening, effective_pair(snapshot).main)
        if applied is None or first is None:
            return Silence.NO_ANSWER
        at_start, usual = first, applied
    return Answer(
        main=at_start.main,
        advisor=at_start.advisor,
        signed_in=opening.signed_in or snapshot.credential in ("key-helper", "profile"),
        gate_open=opening.gate_open,
        reason=None if at_start.advisor else conversation.stated_reason,
        told=Told(usual.main, plan, usual.effort, opening.tells_effort and _sees_effort(snapshot)),
    )


def _apply(
    snapshot: Snapshot, conversation: Conversation, opening: Opening, main: Resolved
) -> Applied | None:
    """What the client makes of that main model, with the snapshot's advisor."""
    if main.setting:
        main_name = main.typed
    elif snapshot.launch.models or main.replaces or "model" in snapshot.unsaved:
        main_name = "default"
    else:
        main_name = opening.applied.main

    if advisor := effective_pair(snapshot).advisor:
        advisor_name = advisor.typed
    elif option(snapshot, "--advisor") or "advisorModel" in snapshot.unsaved:
        advisor_name = ""
    else:
        advisor_name = opening.chosen
    return conversation.applied(main_name, advisor_name)


def _sees_effort(snapshot: Snapshot) -> bool:
    """Whether our start of the client has all that chooses this launch's effort."""
    word = snapshot.launch.word("--effort")
    return (word is None or word.wrapped) and not snapshot.unsaved & _EFFORT_KEYS
