"""The one diagnosis: the installed client says whether, the rules say why."""

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple

from advisor_setup.rules.approach import Checkable
from advisor_setup.rules.catalog import bare
from advisor_setup.rules.config import variables as var
from advisor_setup.rules.config.briefing import Silence
from advisor_setup.rules.config.snapshot import Snapshot
from advisor_setup.rules.config.sources import PASTED
from advisor_setup.rules.diagnosis import doubts, gate, models, unconfirmed
from advisor_setup.rules.diagnosis.checks import check_approach, check_start
from advisor_setup.rules.diagnosis.findings import KINDS, SEVERITIES, Finding, finding
from advisor_setup.rules.diagnosis.fixes import with_fix
from advisor_setup.rules.models.allowlist import original_name
from advisor_setup.rules.models.pairs import Pair, effective_pair
from advisor_setup.rules.models.roles import Roles, Told, roles_of

if TYPE_CHECKING:
    from advisor_setup.rules.usage.verdict import SessionResult

Attached = Literal["on", "off", "unknown"]

_PAIR_REFUSALS = (*models.ABOUT_MAIN_MODEL, "advisor-model-invalid")


class Answer(NamedTuple):
    """What the installed client said of a launch."""

    main: str
    advisor: str | None
    signed_in: bool = True
    gate_open: bool | None = None
    reason: str | None = None
    """Its own words on why it left the advisor out."""
    told: Told | None = None
    """What it said of the other roles."""


class Diagnosis(NamedTuple):
    snapshot: Snapshot
    verdict: Attached
    """Whether its approach works."""
    answer: Answer | Silence
    """What the client said, or why it said nothing."""
    pair: Pair
    main_model: str
    advisor_model: str | None
    findings: Sequence[Finding]
    session: "SessionResult | None" = None
    approach: Checkable = "advisor"
    """What the verdict and the findings are about."""
    remarks: Sequence[Finding] = ()
    """The findings about our own examination, which hold for every approach."""
    seen: Told | None = None
    """What the running session's transcript shows of the roles, where its options cannot be read."""

    @property
    def silence(self) -> Silence | None:
        """None when the client decided."""
        return self.answer if isinstance(self.answer, Silence) else None

    @property
    def roles(self) -> Roles:
        told = self.answer.told if isinstance(self.answer, Answer) else None
        return roles_of(self.snapshot, self.seen or told)

    @property
    def basis(self) -> Literal["session", "client", "rules"]:
        session = self.session
        if self.approach == "advisor" and session and session.own and (session.loss or session.state):
            return "session"
        return "rules" if self.silence else "client"

    @property
    def blockers(self) -> list[Finding]:
        return [found for found in self.findings if found.blocks]

    @property
    def is_repairable(self) -> bool:
        """Whether we have an edit for one of its blockers."""
        return any(found.repair for found in self.blockers)

    @property
    def stops_start(self) -> bool:
        """Whether Claude Code would exit, or could send no request."""
        return any(found.kind.stops_start for found in self.blockers)

    def name(self, model: str | None) -> str:
        """For people, through any renaming by `modelOverrides`."""
        return self.snapshot.catalog.display_name(original_name(self.snapshot, bare(model or "")))

    @property
    def advisor_is_pasted(self) -> bool:
        """Whether the command that is judged names the advisor itself."""
        advisor = self.pair.advisor
        return advisor is not None and advisor.setting is not None and advisor.setting.source == PASTED

    @property
    def opt_in_helps(self) -> bool:
        return any(found.kind.needs_flag for found in self.blockers) and bool(gate.opt_in(self.snapshot))

    @property
    def lingering(self) -> list[Finding]:
        """A saved advisor, for someone who does not want one. Subagents consult even one that is too weak."""
        advisor = self.pair.advisor
        if advisor is None:
            return []
        of_advisor = self if self.approach == "advisor" else diagnose(self.snapshot, self.answer)
        if all(found.id == "advisor-weaker-than-main" for found in of_advisor.blockers):
            return [finding("saved-advisor-stays-on", advisor.setting, advisor=advisor.name)]
        return []


def diagnose(
    snapshot: Snapshot, answer: Answer | Silence = Silence.STATIC, approach: Checkable = "advisor"
) -> Diagnosis:
    """`answer` is what the client said of this launch, or why it said nothing."""
    of_start = list(check_start(snapshot, approach))
    if isinstance(answer, Answer) and any(found.kind.in_line for found in of_start):
        answer = Silence.LAUNCH_LINE  # The client is not shown a line's other options.
    told = answer.told if isinstance(answer, Answer) else None
    of_approach = list(check_approach(snapshot, approach, told))
    by_rules = [*of_start, *of_approach]
    if isinstance(answer, Answer) and _refuses_option_before_policy(snapshot, by_rules):
        answer = Silence.LAUNCH_LINE

    if isinstance(answer, Silence):
        findings = [*by_rules, *_unanswered(snapshot, by_rules, answer)]
    elif approach == "advisor":
        findings = _reconciled(snapshot, by_rules, answer)
    else:
        findings = [*_after_start(snapshot, of_start, answer), *of_approach]
    findings, unclear = _doubted(snapshot, approach, findings, client_answered=isinstance(answer, Answer))
    findings = [with_fix(snapshot, found, by_rules, approach) for found in findings] + unclear

    pair = effective_pair(snapshot)
    main = pair.main.shown_id
    advisor = pair.advisor.shown_id if pair.advisor else None
    if isinstance(answer, Answer):
        main = answer.main
        advisor = answer.advisor or advisor
    if approach != "advisor":
        main = roles_of(snapshot, told).main.shown_id  # Even if the session starts in plan mode.
    diagnosis = Diagnosis(snapshot, "unknown", answer, pair, main, advisor, (), approach=approach)
    return concluded(diagnosis, findings)


def _doubted(
    snapshot: Snapshot, approach: Checkable, findings: list[Finding], *, client_answered: bool
) -> tuple[list[Finding], list[Finding]]:
    """The findings, no surer than what we saw allows, and those that name what we did not see."""
    unclear = [
        *doubts.check(snapshot, approach, client_answered=client_answered),
        *unconfirmed.check(snapshot, approach, findings),
    ]
    doubtful = []
    if not all(found.certain for found in unclear):
        # What we did not see may undo what we did. Only a mistake in the line itself is sure to stay.
        doubtful = [found for found in findings if found.blocks and not found.kind.in_line]
    elif doubt := models.main_model_doubt(snapshot, approach):
        unclear.append(doubt)
        doubtful = [found for found in findings if _depends_on_main_model(found, approach)]
    return [found.as_doubt() if found in doubtful else found for found in findings], unclear


def _depends_on_main_model(found: Finding, approach: Checkable) -> bool:
    if approach == "advisor":
        return found.id in models.ABOUT_MAIN_MODEL
    return found.blocks and not found.kind.stops_start


def concluded(diagnosis: Diagnosis, findings: Sequence[Finding]) -> Diagnosis:
    """With these findings, gravest first, and the verdict that they make."""
    order = list(KINDS)
    findings = sorted(
        findings,
        key=lambda found: (SEVERITIES.index(found.severity), not found.certain, order.index(found.id)),
    )
    return diagnosis._replace(verdict=_verdict(findings), findings=findings)


def _verdict(findings: Sequence[Finding]) -> Attached:
    if any(found.blocks for found in findings):
        return "off"
    return "on" if all(found.certain for found in findings) else "unknown"


def _refuses_option_before_policy(snapshot: Snapshot, findings: Sequence[Finding]) -> bool:
    """The client checks `--advisor` before policy replaces it, which its answer to us does not show."""
    option_refused = any(found.blocks and found.key == "--advisor" for found in findings)
    return option_refused and bool(snapshot.policy("advisorModel"))


def _unanswered(snapshot: Snapshot, findings: Sequence[Finding], silence: Silence) -> Iterator[Finding]:
    """What the client's silence itself tells us."""
    explained = any(found.blocks and found.kind.general for found in findings)
    if silence is Silence.FORBIDDEN and not explained:
        yield finding("policy-stops-start")
    elif silence is Silence.EXITED and snapshot.installed and not explained:
        yield finding("client-exits").as_doubt()
    if snapshot.is_newer and not all(found.certain for found in findings):
        yield finding("catalog-outdated", version=snapshot.version, newest=snapshot.catalog.newest_client)


def _after_start(snapshot: Snapshot, findings: list[Finding], answer: Answer) -> list[Finding]:
    """The findings about the start that still stand, now that the client has started."""
    return [
        found._replace(certain=True)
        for found in findings
        if not found.kind.stops_start or _still_stops(snapshot, found, answer)
    ]


def _still_stops(snapshot: Snapshot, found: Finding, answer: Answer) -> bool:
    # The client answers us even when it has no credential.
    if found.id == "not-logged-in":
        return not answer.signed_in
    # It has just started, but without the line's options and the key helper.
    is_unseen = found.variant == "option" or snapshot.credential == "key-helper"
    return found.id == "policy-stops-start" and is_unseen


def _reconciled(snapshot: Snapshot, findings: list[Finding], answer: Answer) -> list[Finding]:
    """The findings that still stand once the client has answered, with no doubt left."""
    kept = [found._replace(certain=True) for found in findings if not _is_refuted(snapshot, found, answer)]
    if answer.gate_open is False and not any(found.kind.gate for found in kept):
        kept.append(finding("cause-not-known", variant="gate", names=", ".join(_suspects(snapshot)) or "-"))
    elif not answer.advisor and not any(found.blocks for found in kept):
        variant = "stated" if answer.reason else None
        kept.append(finding("cause-not-known", variant=variant, reason=answer.reason))
    return kept


def _is_refuted(snapshot: Snapshot, found: Finding, answer: Answer) -> bool:
    if found.kind.stops_start:
        return not _still_stops(snapshot, found, answer)
    if found.kind.gate and answer.gate_open is not None:
        return answer.gate_open
    if found.id in _PAIR_REFUSALS and found.variant == "newer-client" and answer.gate_open is False:
        return True  # It is no more than a guess, and the closed gate says all.
    return found.severity == "blocker" and answer.advisor is not None


def _suspects(snapshot: Snapshot) -> list[str]:
    """The names of the variables and managed settings that could have closed the gate. No value is shown."""
    names = {name for layer in snapshot.active for name in layer.env if not var.is_routing(name)}
    variables = (name for name in names if re.fullmatch(r"(CLAUDE|ANTHROPIC|DISABLE|ENABLE)_\w{1,60}", name))
    policy = {
        key for layer in snapshot.active if layer.scope == "managed" for key in layer.values if key != "env"
    }
    return [*sorted(variables), *sorted(policy)]
