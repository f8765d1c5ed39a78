"""Who gave each reply of one session, as far as a log shows it."""

from dataclasses import dataclass, field

from advisor_setup.claude.transcripts.events import Event, seconds
from advisor_setup.claude.transcripts.records import LOCAL_MODEL, Message, Record, Usage
from advisor_setup.claude.transcripts.replies import Replies
from advisor_setup.rules.catalog import bare
from advisor_setup.rules.usage.answers import AGENT_TOOLS, Reply


@dataclass
class _Task:
    """One call of a subagent. A log has its replies that use a tool, and not always its last one."""

    agent: str | None = None
    model_in_call: str | None = None
    models: dict[str, str] = field(default_factory=dict)
    """Of each reply, by its id."""
    resolved_model: str | None = None
    completed: bool = False
    time: float = 0

    def replies(self) -> list[Reply]:
        models = list(self.models.values())
        if not models and self.completed and self.resolved_model:
            models = [self.resolved_model]
        return [
            Reply(self.time, "subagent", model, agent=self.agent, model_in_call=self.model_in_call)
            for model in models
        ]


class LoggedReplies:
    def __init__(self) -> None:
        self._main = Replies()
        self._times: dict[str, float] = {}
        self._tasks: dict[str, _Task] = {}
        """By the id of the call."""
        self._by_task_id: dict[str, _Task] = {}

    @property
    def delegated(self) -> bool:
        return bool(self._tasks)

    def take(self, event: Event) -> None:
        if event.type == "assistant":
            self._take_reply(event)
        elif event.type == "user":
            self._take_result(event)
        elif event.tool_use_id:
            self._take_task(event, event.tool_use_id)
        elif event.type == "system":
            self._main.take(_as_record(event))

    def replies(self) -> list[Reply]:
        main = [reply._replace(time=self._times[key]) for key, reply in self._main.by_id.items()]
        return [*main, *(reply for task in self._tasks.values() for reply in task.replies())]

    def _take_reply(self, event: Event) -> None:
        message = event.message
        if message is None or message.model in ("", LOCAL_MODEL):
            return
        reply_id = message.id or event.uuid or ""
        if event.parent_tool_use_id:
            task = self._task(event.parent_tool_use_id, event)
            task.models[reply_id] = message.model
        else:
            usage = Usage(input_tokens=message.usage.counts().total()) if message.usage else None
            record = Record("assistant", message=Message([], reply_id, message.model, usage=usage))
            self._main.take(record)
            self._times[record.reply_id] = seconds(event.time)
        for block in message.content:
            if block.get("type") == "tool_use" and block.get("name") in AGENT_TOOLS:
                given = block.get("input")
                model = given.get("model") if isinstance(given, dict) else None
                self._task(str(block.get("id")), event).model_in_call = str(model) if model else None

    def _take_task(self, event: Event, call_id: str) -> None:
        # A command that runs in the background is a task too, and has no agent.
        if event.subagent_type:
            task = self._by_task_id[event.task_id or ""] = self._task(call_id, event)
            task.agent = event.subagent_type
        elif event.status == "completed" and call_id in self._tasks:
            self._task(call_id, event).completed = True

    def _take_result(self, event: Event) -> None:
        result = event.tool_use_result
        if task := self._by_task_id.get(str(result.get("agentId"))):
            task.resolved_model = bare(str(result["resolvedModel"]))

    def _task(self, call_id: str, event: Event) -> _Task:
        task = self._tasks.setdefault(call_id, _Task())
        task.time = max(task.time, seconds(event.time))
        return task


def _as_record(event: Event) -> Record:
    """The transcript's line for the same change of mode, compaction or fallback."""
    if event.permission_mode:
        return Record("user", permission_mode=event.permission_mode)
    return Record(
        "system",
        event.subtype,
        trigger=event.trigger,
        original_model=event.original_model,
        fallback_model=event.fallback_model,
    )
