"""The launch that the user really makes: their line, through their shell's alias and any wrapper."""

import os
from collections.abc import Sequence
from pathlib import Path

from advisor_setup.claude.config.profiles import read_profiles
from advisor_setup.claude.config.wrappers import LOCAL_INSTALL, installed, is_program, read_wrapper
from advisor_setup.claude.machine import Machine
from advisor_setup.knowledge.catalog import load_catalog
from advisor_setup.rules.config.launch import Doubt, Launch, Variable
from advisor_setup.rules.config.reading import LineReader


def line_reader(machine: Machine, shell: str | None = None) -> LineReader:
    return LineReader(load_catalog().options, shell or machine.shell, str(machine.home), machine.env)


def typed_launch(machine: Machine, argv: Sequence[str]) -> tuple[Launch, Launch]:
    """The pasted line, and the alias that its `claude` goes through."""
    reader = line_reader(machine)
    line = reader.pasted(argv)
    # Once it is started by its path, or by `env` or `command`, no alias applies.
    return line, Launch() if machine.client or not line.aliased else read_profiles(machine, reader)


def find_programs(
    machine: Machine, path: list[Path], line: Launch, alias: Launch
) -> tuple[list[Path], Launch]:
    """The program that starts, then the others on the PATH; and what it adds to the launch."""
    known = installed(machine, path)
    local = machine.home / LOCAL_INSTALL
    chosen = machine.client or next(iter(known), local if is_program(local) else None)
    doubts = []
    for launch, usable in (alias, Path(alias.program).is_absolute()), (line, False):
        if launch.program == "claude" or machine.client:
            continue
        named = machine.cwd / launch.program
        # A pasted line is never run, so it can only choose among the programs that we would run anyway.
        candidates = [named] if usable else [*known, local]
        if same := next((each for each in candidates if is_program(each) and _same(each, named)), None):
            chosen = same
        else:
            doubts.append(Doubt("program", Path(launch.program).name))
    if chosen is None:
        return [], Launch(doubts=doubts)
    wrapper = read_wrapper(chosen, line_reader(machine, "bash"))
    others = [each for each in known if not _same(each, chosen)]
    return [chosen, *others], wrapper._replace(doubts=[*doubts, *wrapper.doubts])


def with_variables(machine: Machine, variables: Sequence[Variable]) -> Machine:
    env = {**machine.env, **{each.name: each.value for each in variables if "\0" not in each.value}}
    return machine._replace(env=env)


def _same(one: Path, other: Path) -> bool:
    return "\0" not in str(other) and os.path.realpath(one) == os.path.realpath(other)
