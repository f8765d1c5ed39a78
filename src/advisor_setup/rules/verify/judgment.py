"""What a session shows of opusplan, a subagent or one model. The advisor has a verdict of its own."""

from collections.abc import Iterable
from typing import NamedTuple, get_args

from advisor_setup.rules.catalog import bare, plain_id
from advisor_setup.rules.config.snapshot import Snapshot
from advisor_setup.rules.diagnosis.findings import Finding
from advisor_setup.rules.diagnosis.main_model import check_name
from advisor_setup.rules.models.pairs import Resolved, resolve, sent_as
from advisor_setup.rules.usage.answers import Reply
from advisor_setup.rules.verify.verdicts import ModelVerdict, Reason


class Judgment(NamedTuple):
    verdict: ModelVerdict
    reason: Reason | None = None
    reply: Reply | None = None
    """The one that proves the verdict."""
    wanted_model: str | None = None
    """What that reply was compared with. For opusplan, the model of the rest of the work."""
    wanted_effort: str | None = None
    """Set only if the model was right, and the effort is what is in question."""
    cause: Finding | None = None
    """With the reason `settings`, what `doctor` finds in them."""

    @property
    def is_about_effort(self) -> bool:
        return self.wanted_effort is not None


def explained(judgment: Judgment, findings: Iterable[Finding]) -> Judgment:
    """With a reason from outside the transcript. `findings` are what the diagnosis finds today."""
    cause = next((found for found in findings if found.blocks), None)
    return judgment._replace(reason="settings" if cause else "this-session", cause=cause)


def meant_by(snapshot: Snapshot, name: str) -> Resolved:
    """The model that someone means by a name. A variable that makes `opus` a Sonnet does not change that."""
    model = resolve(snapshot, name)
    pins = [found for found in check_name(snapshot, model, None) if found.id == "alias-pinned"]
    if model.pin and any(found.blocks for found in pins):
        return resolve(snapshot.without_variable(model.pin.key), name)
    return model


def is_model(snapshot: Snapshot, name: str, wanted: Resolved) -> bool | None:
    """Whether a reply that gives this name came from that model. None if a gateway's own name hides it."""
    if bare(name) in (wanted.id, sent_as(snapshot, wanted, as_main=True)):
        return True
    answered = plain_id(resolve(snapshot, name).exact, lenient=True) or plain_id(name, lenient=True)
    expected = plain_id(wanted.exact, lenient=True)
    if answered is None or expected is None:
        return None
    if wanted.guessed:  # Only a newer Claude Code knows which version the alias stands for.
        return family_of(answered) == family_of(expected)
    return answered == expected


def family_of(name: str) -> str | None:
    """Such as `opus`."""
    words = (plain_id(name, lenient=True) or "").split("-")
    return next((word for word in words[1:] if word.isalpha()), None)


def decisive(judgments: Iterable[Judgment]) -> Judgment:
    return min(judgments, key=lambda judgment: get_args(ModelVerdict).index(judgment.verdict))


def last_of_each_kind(replies: Iterable[Reply]) -> list[Reply]:
    """Latest first. Most replies differ only in their time, and then the last one stands for all."""
    kinds: dict[Reply, Reply] = {}
    for reply in reversed(list(replies)):
        kinds.setdefault(reply._replace(time=0), reply)
    return list(kinds.values())
