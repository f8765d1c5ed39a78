"""A diagnosis that is fit to leave the machine: hosts and folders are hidden as well as secrets."""

import re
from collections.abc import Callable
from typing import Any

from advisor_setup import __version__
from advisor_setup.knowledge.findings import wording_of
from advisor_setup.knowledge.text import t
from advisor_setup.rules.config.snapshot import Snapshot
from advisor_setup.rules.diagnosis.findings import Finding
from advisor_setup.rules.diagnosis.verdict import Diagnosis
from advisor_setup.rules.redaction import public_url
from advisor_setup.workbench.context import Context
from advisor_setup.workbench.diagnosis.data import DiagnosisData
from advisor_setup.workbench.diagnosis.roles import will_run
from advisor_setup.workbench.diagnosis.view import findings_data, location_rows, summary, verdict_line

_MARKUP = re.compile(r"(`[\w /.:=@~-]+`)|[\\`*<&|]|\](?=[(\[:])|(?<![A-Za-z\d])_|_(?![A-Za-z\d])")


def markdown(context: Context, diagnosis: Diagnosis) -> str:
    hide = _anonymizer(context, diagnosis.snapshot)

    def text(words: str) -> str:
        """On one line that starts with our own words, and with no markup but plain code spans."""
        return _MARKUP.sub(lambda match: match[1] or f"\\{match[0]}", " ".join(hide(words).split()))

    about = ("advisor-setup", f"{__version__} ({context.machine.platform})")
    opening = will_run(diagnosis), verdict_line(diagnosis).text
    lines = [f"# {t('doctor.report-title')}", "", text(" ".join(filter(None, opening))), ""]
    lines += [f"- {label}: {text(value)}" for label, value in [*summary(context, diagnosis).rows, about]]
    for found in diagnosis.findings:
        message, fix, _ = wording_of(found, context.machine.shell)
        rows = [(t("findings.what"), message), *location_rows(context, found), (t("findings.fix"), fix)]
        lines += [
            "",
            f"## {found.id} ({found.severity})",
            "",
            *(f"- {label}: {text(value)}" for label, value in rows),
        ]
    return "\n".join(lines)


def anonymous_data(context: Context, diagnosis: Diagnosis, data: DiagnosisData) -> DiagnosisData:
    hide = _anonymizer(context, diagnosis.snapshot)
    findings = findings_data(context, map(_without_line, diagnosis.findings))

    def hidden(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: hidden(item) for key, item in value.items()}
        if isinstance(value, list):
            return list(map(hidden, value))
        return hide(value) if isinstance(value, str) else value

    anonymous: DiagnosisData = hidden({**data, "findings": findings})
    return anonymous


def _without_line(found: Finding) -> Finding:
    """A report never repeats the user's command, not even corrected."""
    return found.advising(command=None)


def _anonymizer(context: Context, snapshot: Snapshot) -> Callable[[str], str]:
    """A function that puts a placeholder where a text names a private folder or host."""
    machine = context.machine
    projects = snapshot.cwd, snapshot.project_root, snapshot.targets["local"].parent.parent, machine.cwd
    names = {
        spelling: "[project]"
        for folder in projects
        if not machine.home.is_relative_to(folder)
        for spelling in (str(folder), machine.short(folder))
    }
    for program in snapshot.programs:
        if not program.is_relative_to(machine.home):
            names[str(program.parent)] = "[bin]"
    if missing := snapshot.launch.missing:
        names[missing.shown] = "[bin]/claude"
    if machine.home.name:
        names[str(machine.home)] = "~"
    if snapshot.gateway and (url := public_url(snapshot.gateway.value)):
        # The scheme and a path that the client adds itself stay, since either can be the mistake.
        scheme = re.match(r"https?://", url)
        end = re.search(r"/v1(/messages)?/?$", url)
        names[url] = f"{scheme[0] if scheme else ''}[host]{end[0] if end else ''}"
    rest_of_any_url = r"(?<=://)[^\s\"'`)]+"
    known = [*map(re.escape, sorted(names, key=len, reverse=True)), rest_of_any_url]
    return lambda text: re.sub("|".join(known), lambda match: names.get(match[0], "[host]"), text)
