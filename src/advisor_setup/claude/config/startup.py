"""The launch that the user really makes: their line, through their shell, then through any wrapper script."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from advisor_setup.claude.config.aliases import Stage, line_reader, shell_stages
from advisor_setup.claude.config.installs import off_the_path
from advisor_setup.claude.config.option_files import with_missing_files
from advisor_setup.claude.config.wrappers import read_wrapper
from advisor_setup.claude.machine import Machine
from advisor_setup.claude.programs import installed, is_program, search_path
from advisor_setup.claude.shell.answer import NoAnswer, ShellAnswer
from advisor_setup.rules.config import variables as var
from advisor_setup.rules.config.harmless import shown_program
from advisor_setup.rules.config.launch import (
    SOURCE_OPTIONS,
    Doubt,
    Launch,
    MissingProgram,
    Unconfirmed,
    Variable,
)
from advisor_setup.rules.config.shell_line import Token

_READ_OTHER_FILES = (
    *SOURCE_OPTIONS, "--settings", "--agents", "--plugin-dir", "--plugin-url", "--worktree", "-w",
    "--continue", "-c", "--resume", "-r", "--from-pr",
)  # fmt: skip
_MOVE_FILES = (var.CONFIG_DIR, var.PLUGIN_FOLDERS, var.PLUGIN_ROOT)


class Startup(NamedTuple):
    launch: Launch
    programs: list[Path]
    """The `claude` that starts, then any others on the PATH."""
    env: Mapping[str, str]
    """What we start it with: our own variables, the shell's and the editor's, but none of a pasted line's."""


def read_startup(
    machine: Machine, argv: Sequence[str], answer: ShellAnswer | NoAnswer, untrusted: Path | None
) -> Startup:
    """`argv` is a line to judge. No program inside the `untrusted` folder is chosen."""
    line = line_reader(machine).pasted(argv)
    path = search_path(machine, untrusted)
    on_path = installed(machine, path)
    known = on_path + off_the_path(machine, is_needed=not on_path)
    chosen = machine.client or next(iter(known), None)

    launch = line
    variables: list[Variable] = []
    # With `--client`, or inside a session, we know the program and its options already.
    if not machine.client and not machine.launch:
        launch, variables, chosen = _through_shell(machine, line, answer, path, chosen)

    if line.program != "claude" and not machine.client:
        # A pasted line is never run, so it can only choose among the programs that we would run anyway.
        chosen = _named_among(machine, line.program, known)
        if not chosen:
            launch = launch.doubting(Doubt("program", shown_program(Token(line.program))))

    if chosen and chosen not in on_path and not machine.launch:
        from advisor_setup.claude.config.editors import variables_for

        from_editor = variables_for(machine, chosen)
        launch = launch.within(Launch(variables=from_editor))
        variables += from_editor
    if chosen and chosen in known and chosen not in on_path:
        path.append(chosen.parent)  # A script that npm installed needs the `node` beside it.
    env = {**with_variables(machine, variables).env, "PATH": os.pathsep.join(map(str, path))}
    if not chosen or (launch.names_other_program and not machine.client):
        return Startup(launch, [], env)
    others = [program for program in on_path if not _is_same_file(program, chosen)]
    wrapper = read_wrapper(chosen, line_reader(machine, "bash"))
    return Startup(launch.within(wrapper), [chosen, *others], env)


def with_variables(machine: Machine, variables: Sequence[Variable]) -> Machine:
    values = {variable.name: variable.value for variable in variables if "\0" not in variable.value}
    return machine._replace(env={**machine.env, **values})


def _through_shell(
    machine: Machine, line: Launch, answer: ShellAnswer | NoAnswer, path: Sequence[Path], usual: Path | None
) -> tuple[Launch, list[Variable], Path | None]:
    """The line as the shell makes it, the variables that the shell adds, and the program that it starts."""
    confirmed, unconfirmed = shell_stages(machine, answer, line)
    added, named = _through(machine, confirmed, path)
    chosen = named or usual
    launch = line.within(added)._replace(folder=os.path.join(line.folder, added.folder))
    for stages in unconfirmed:
        adds, program = _through(machine, stages, path)
        other_program = program if program and not (chosen and _is_same_file(program, chosen)) else None
        definition = Unconfirmed(stages[-1].place, _what_is_new(machine, adds), answer != "not-asked")
        launch = launch._replace(unconfirmed=[*launch.unconfirmed, definition])
        launch = launch.doubting(*_beyond_trying(machine, definition, stages[-1], other_program))
    return launch, list(added.variables), chosen


def _through(machine: Machine, stages: Sequence[Stage], path: Sequence[Path]) -> tuple[Launch, Path | None]:
    """What these definitions add together, and the program that they start in place of the PATH's, if any."""
    added = Launch()
    program = None
    for stage in stages:
        outer, named = _checked(machine, stage, path)
        program = named or program
        added = added.within(outer)._replace(folder=os.path.join(added.folder, outer.folder))
    return with_missing_files(added, machine.cwd / added.folder), program


def _what_is_new(machine: Machine, adds: Launch) -> Launch:
    """Without the variables that have that value already, unless it is given twice."""
    names = [variable.name for variable in adds.variables]
    variables = [
        variable
        for variable in adds.variables
        if variable.value != machine.env.get(variable.name, "") or names.count(variable.name) > 1
    ]
    return adds._replace(variables=variables)


def _beyond_trying(
    machine: Machine, definition: Unconfirmed, last: Stage, other_program: Path | None
) -> Iterator[Doubt]:
    """What an unconfirmed definition does that cannot be tried on the files that we read without it."""
    place, adds, was_asked = definition
    names = [word.typed for word in adds.words if word.typed in _READ_OTHER_FILES]
    names += [variable.name for variable in adds.variables if variable.name in _MOVE_FILES]
    if adds.folder:
        names.append("cd")
    if other_program:
        names.append(machine.short(other_program))
    for doubt in adds.doubts:
        if doubt.what == "alias" and last.form == "function" and not doubt.client_knows:
            yield doubt  # The shell would only show us the same text.
        elif not doubt.client_knows:
            names.append(doubt.name)
    for name in names:
        if was_asked:
            yield Doubt("shell-silent", name, place)
        else:
            yield Doubt("profile" if name == "claude" else "profile-uses", name, place)


def _checked(machine: Machine, stage: Stage, path: Sequence[Path]) -> tuple[Launch, Path | None]:
    """What an alias or a function adds, and the program that it starts in place of the PATH's, if any."""
    place, _, launch = stage
    if launch.hides_something:
        return launch, None
    invocation = line_reader(machine).invocation(launch.commands[launch.position])
    for helper in invocation.helpers:
        if not is_program(Path(helper)) and not installed(machine, path, helper):
            return launch.doubting(Doubt("alias", Path(helper).name, place)), None
    if re.fullmatch(r"claude(\.exe|\.cmd)?", launch.program, re.IGNORECASE):
        return launch, None
    program = Path(launch.program)
    # On Windows, the name may lack its extension.
    is_there = is_program(program) or installed(machine, [program.parent], program.name)
    if program.is_absolute() and not is_there:
        return Launch(missing=MissingProgram(machine.short(program), place)), None
    if program.is_absolute() and is_program(program) and program.stem.lower() == "claude":
        return launch, program
    # Its options are another program's, such as `npx`.
    return Launch(doubts=[Doubt("alias", program.name[:30], place)]), None


def _named_among(machine: Machine, name: str, programs: Sequence[Path]) -> Path | None:
    named = machine.cwd / name
    return next(
        (program for program in programs if program.name == name or _is_same_file(program, named)), None
    )


def _is_same_file(one: Path, other: Path) -> bool:
    return "\0" not in str(other) and os.path.realpath(one) == os.path.realpath(other)
