"""What `verify` looks for in a session, whichever approach that is."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from advisor_setup.actions.verify.models import ModelReport, verdict_blocks, without_advisor_blocks
from advisor_setup.actions.verify.view import verdict_result
from advisor_setup.blocks import Block
from advisor_setup.errors import Error, Problem
from advisor_setup.knowledge.prompts import verification_prompt
from advisor_setup.knowledge.text import t
from advisor_setup.rules.approach import Checkable
from advisor_setup.rules.config.snapshot import Snapshot
from advisor_setup.rules.diagnosis.approaches import approaches_in_use
from advisor_setup.rules.models.pairs import effective_pair
from advisor_setup.rules.usage.verdict import SessionResult
from advisor_setup.rules.verify.verdict import (
    agent_to_test,
    approach_in_use,
    has_agent_that_loads,
    judge_models,
)
from advisor_setup.workbench.context import Context
from advisor_setup.workbench.results import Result
from advisor_setup.workbench.sessions.data import VerifyData


@dataclass
class Check:
    context: Context
    approach: Checkable
    argv: Sequence[str] = ()
    """The command that started the session, if we know it. Otherwise the settings say what was chosen."""
    advice: bool = False
    """Show the advisor's advice too."""
    presumed: bool = False
    """Nobody named the advisor, so having none is no fault. Scripts still get the verdict on it."""

    @cached_property
    def snapshot(self) -> Snapshot:
        return self.context.examiner.from_cache(self.argv)

    def prompt(self, area: str, agent: str | None = None) -> str:
        """Raises Problem if it needs a subagent, and there is none."""
        if self.approach == "subagent" and not agent:
            agent = self._agent_words()
        return verification_prompt(area, self.approach, agent or "")

    def _agent_words(self) -> str:
        if found := agent_to_test(self.snapshot):
            return found.name
        if has_agent_that_loads(self.snapshot):
            return t("verify.prompts.any-agent")  # One loads, but its name is not fit for a prompt.
        raise Problem(Error.NO_AGENT)

    def is_conclusive(self, session: SessionResult) -> bool:
        """Whether it already shows what we wait for, although its turn may go on."""
        if self.approach == "advisor":
            return any(call.outcome != "no-result" for call in session.consultations)
        return judge_models(self.approach, self.snapshot, session).verdict in ("as-chosen", "not-as-chosen")

    def result(
        self,
        sessions: Sequence[SessionResult],
        *,
        headline: str | None = None,
        notes: Sequence[Block] = (),
        next_step: bool = True,
    ) -> Result[VerifyData]:
        """There are several sessions only for a log. A flow gives its own next step."""
        about_advisor = verdict_result(
            self.context, sessions, headline=headline, notes=notes, advice=self.advice, next_step=next_step
        )
        if self.approach == "advisor":
            return self._unless_none_is_wanted(about_advisor, sessions) if self.presumed else about_advisor
        report = ModelReport.of(self.approach, self.snapshot, sessions)
        session = report.session
        data: VerifyData = {
            **about_advisor.data,
            "approach": self.approach,
            "verdict": report.judgment.verdict,
            "reason": report.judgment.reason,
            "session": {"id": session.id, "path": str(session.path)} if session.path else None,
            "page": report.page,
        }
        for row, one in zip(data.get("sessions", []), sessions, strict=False):
            row["verdict"] = judge_models(self.approach, report.snapshot, one).verdict
        blocks = verdict_blocks(self.context, report, headline, notes, next_step=next_step)
        return Result(list(blocks), data, report.exit_code)

    def approach_instead(self) -> Checkable | None:
        """What the user has set up, if they have no advisor."""
        in_use = approaches_in_use(self.snapshot)
        return in_use[0] if in_use and "advisor" not in in_use else None

    def _unless_none_is_wanted(
        self, result: Result[VerifyData], sessions: Sequence[SessionResult]
    ) -> Result[VerifyData]:
        """Someone with no advisor is shown the approach that they do use."""
        if result.data["verdict"] != "not-attached" or effective_pair(self.snapshot).advisor:
            return result
        if any(session.advisor or not session.replies for session in sessions):
            return result
        report = ModelReport.of(approach_in_use(self.snapshot, sessions), self.snapshot, sessions)
        return result._replace(blocks=list(without_advisor_blocks(self.context, report)))
