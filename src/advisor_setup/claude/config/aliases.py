"""The aliases and functions that a line goes through: those that the shell confirmed, and those it may."""

from itertools import product
from typing import NamedTuple

from advisor_setup.claude.config.layers import text_of
from advisor_setup.claude.config.profiles import Profiles, Written, written_definitions
from advisor_setup.claude.machine import Machine
from advisor_setup.claude.shell.answer import NoAnswer, ShellAnswer
from advisor_setup.knowledge.catalog import load_catalog
from advisor_setup.rules.config import variables as var
from advisor_setup.rules.config.definitions import Definition, Form
from advisor_setup.rules.config.launch import Doubt, Launch
from advisor_setup.rules.config.reading import LineReader
from advisor_setup.rules.config.sources import Source

_MAX_DEFINITIONS = 20
# The origin of an alias or a function whose line the search did not find.
_UNPLACED = Source("shell", in_alias=True)


class Stage(NamedTuple):
    """One definition that a line goes through, and what it adds."""

    place: Source
    form: Form
    launch: Launch


class ShellStages(NamedTuple):
    confirmed: list[Stage]
    """The alias, then the function, that the shell showed."""
    unconfirmed: list[list[Stage]]
    """Each way in which the definitions that only a profile's text shows could apply."""


def line_reader(machine: Machine, shell: str | None = None) -> LineReader:
    return LineReader(load_catalog().options, shell or machine.shell, str(machine.home), machine.env)


def shell_stages(machine: Machine, answer: ShellAnswer | NoAnswer, line: Launch) -> ShellStages:
    if not _reaches_definitions(line):
        return ShellStages([], [])
    written = written_definitions(machine)
    shown = _shown_by_shell(machine, answer, written) if isinstance(answer, ShellAnswer) else []
    confirmed = _stages(machine, line, shown)

    # A new shell misses a definition that is loaded late, or only in a terminal. So the text still counts.
    shown_forms = {found.definition.form for found in shown}
    others = [found for found in written if found.definition.form not in shown_forms]
    if len(others) > _MAX_DEFINITIONS:
        others = [others[-1]._replace(definition=Definition("alias", None))]
    aliases = [[found] for found in others if found.definition.form == "alias"]
    functions = [[found] for found in others if found.definition.form == "function"]
    ways = [*aliases, *functions, *(alias + function for alias, function in product(aliases, functions))]
    unconfirmed = [stages for way in ways if (stages := _stages(machine, line, way))]
    return ShellStages(confirmed, unconfirmed)


def _shown_by_shell(machine: Machine, answer: ShellAnswer, written: list[Written]) -> list[Written]:
    """The shell's definitions, each with the line that seems to make it."""
    shown = []
    if answer.alias:
        alias = Definition("alias", answer.alias)
        shown.append(Written(_place_of(alias, written), answer.shell, alias))
    if answer.function:
        function = Definition("function", answer.function)
        if file := answer.function_file:
            written = (
                list(Profiles(machine, answer.shell).definitions_in(file, text_of(file) or "")) or written
            )
        shown.append(Written(_place_of(function, written), answer.shell, function))
    return shown


def _place_of(definition: Definition, written: list[Written]) -> Source:
    """The last line with that very text, or else the last that defines one of that form."""
    same = [found.place for found in written if found.definition == definition]
    similar = [found.place for found in written if found.definition.form == definition.form]
    return (same or similar or [_UNPLACED])[-1]


def _stages(machine: Machine, line: Launch, definitions: list[Written]) -> list[Stage]:
    """`definitions` are at most an alias, then a function."""
    stages = []
    so_far = line
    for found in definitions:
        skips_alias = found.definition.form == "alias" and so_far.lookup != "alias"
        if _reaches_definitions(so_far) and not skips_alias:
            so_far = _read(machine, found)
            stages.append(Stage(found.place, found.definition.form, so_far))
    return stages


def _read(machine: Machine, found: Written) -> Launch:
    place, shell, (form, text) = found
    if text is None:
        return Launch(doubts=[Doubt("profile", "claude", place)])
    reader = line_reader(machine, shell)
    launch = reader.alias(text, place) if form == "alias" else reader.function(text, place)
    if launch.hides_something:
        # Whatever else it does, we must not save to a folder that it may replace.
        names_folder = var.CONFIG_DIR in text or _sets_folder_elsewhere(machine, shell)
        return Launch(doubts=[Doubt("alias", var.CONFIG_DIR, place)]) if names_folder else launch
    if form == "function" and _reaches_definitions(launch):
        # It lacks `command`, so it never gets to the program. The kind "alias" covers functions too.
        return launch.doubting(Doubt("alias", "claude", place))
    return launch


def _sets_folder_elsewhere(machine: Machine, shell: str) -> bool:
    """Whether a line sets the config folder and has not run yet, as in a function that `claude` calls."""
    return (
        var.CONFIG_DIR not in machine.env and Profiles(machine, shell).assignment(var.CONFIG_DIR) is not None
    )


def _reaches_definitions(launch: Launch) -> bool:
    """Whether an alias or a function named `claude` could apply, as it cannot to `command claude`."""
    return launch.program == "claude" and launch.lookup != "program" and not launch.names_other_program
