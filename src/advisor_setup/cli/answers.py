"""The answers that `--answer` gives in advance."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from advisor_setup.engine.schema import Ask, Call, Flow
from advisor_setup.engine.stepping import Position
from advisor_setup.errors import Error, Problem
from advisor_setup.rules.redaction import hide_arguments

_STANDING = ("task", "goal", "billing", "provider", "route", "opt-in", "cheaper", "effort")


def standing_answers(given: Mapping[str, str]) -> dict[str, str]:
    """The answers that are facts from the start, because they hold even on a path that skips them."""
    return {key: given[key].strip().lower() for key in _STANDING if key in given}


def parse_answers(pairs: Sequence[str], flows: Mapping[str, Flow]) -> dict[str, str]:
    """From `KEY=VALUE` pairs. They are checked before the first step, so that a slip changes nothing."""
    if not pairs:
        return {}
    questions = _questions_by_name(flows)
    answers = {}
    for pair in pairs:
        typed, equals, value = pair.partition("=")
        key = typed.strip().lower()
        if not equals or key not in questions:
            keys = ", ".join(sorted(questions))
            raise Problem(Error.UNKNOWN_QUESTION, key=hide_arguments(typed, [typed]), keys=keys)
        # Choices that an action supplies are not known yet.
        if all(node.choices for node in questions[key]):
            choices = dict.fromkeys(choice for node in questions[key] for choice in node.choices)
            value = choice_meant(key, value, list(choices))
        answers[key] = value
    return answers


def choice_meant(key: str, value: str, choices: Sequence[str]) -> str:
    """In any letter case. A question with no choices takes any text."""
    if not choices:
        return value
    meant = value.strip().lower()
    if meant not in choices:
        raise Problem(Error.UNKNOWN_ANSWER, key=key, value=value, values=", ".join(choices))
    return meant


def choice_leading_to(answer: str, flows: Mapping[str, Flow], position: Position, node: Ask) -> str | None:
    """The choice that calls another flow, if the answer is for that flow's question of the same name.

    For example, `scope=ci` takes the choice `elsewhere`, whose flow asks for `scope` again and offers `ci`.
    """
    if answer in node.choices:
        return None
    for choice, target in node.go.items():
        call = flows[position.flow].nodes[target]
        if isinstance(call, Call):
            inner = flows[call.flow].nodes.get(position.name)
            if isinstance(inner, Ask) and answer in inner.choices:
                return choice
    return None


def _questions_by_name(flows: Mapping[str, Flow]) -> dict[str, list[Ask]]:
    questions = defaultdict(list)
    for flow in flows.values():
        for name, node in flow.nodes.items():
            if isinstance(node, Ask):
                questions[name].append(node)
    return questions
