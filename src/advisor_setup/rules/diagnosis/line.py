"""Mistakes on the command line: options that the client refuses, misreads or cannot use here."""

from collections.abc import Iterator

from advisor_setup.rules.config import variables as var
from advisor_setup.rules.config.agents import agents_fault, given_agents
from advisor_setup.rules.config.harmless import shown_option
from advisor_setup.rules.config.launch import Word
from advisor_setup.rules.config.snapshot import Snapshot
from advisor_setup.rules.config.sources import PASTED
from advisor_setup.rules.diagnosis.corrected_line import CorrectedLine, has_bad_value
from advisor_setup.rules.diagnosis.findings import Finding, finding
from advisor_setup.rules.models.pairs import effective_pair


def check(snapshot: Snapshot) -> Iterator[Finding]:
    """A mistake is certain, unless something that we did not see could undo it."""
    launch = snapshot.launch
    subcommand_words = launch.subcommand_words
    for word in subcommand_words:
        # We do not know each subcommand's options, only that none takes this one.
        if word.typed == "--advisor":
            found = finding("bad-cli-option", variant="subcommand", subcommand=subcommand_words[0].value)
            yield _placed(found, word)
    for word in launch.own_words:
        if word.mistake == "no-file":
            # An earlier command of the line, or of a function, may write the file.
            certain = word.origin == PASTED and len(launch.commands) <= 1
            yield _placed(finding("bad-cli-option", variant="file")._replace(certain=certain), word)
        elif mistake := _mistake(snapshot, word):
            if word.origin == PASTED:
                mistake = mistake.advising(command=CorrectedLine(snapshot).applied)
            yield _placed(mistake, word)
    if word_for_format := _stream_without_verbose(snapshot):
        yield _placed(finding("bad-cli-option", variant="verbose"), word_for_format)
    if word_for_skipping := _skips_permissions_as_root(snapshot):
        # What we could not follow may be a line that declares a sandbox.
        found = finding("bad-cli-option", variant="root")._replace(certain=not launch.doubts)
        yield _placed(found, word_for_skipping)
    if (bare := _bare_mode(snapshot)) and not _has_key_for_bare(snapshot):
        yield bare


def _placed(found: Finding, word: Word) -> Finding:
    return found._replace(key=shown_option(word), source=word.origin)


def _mistake(snapshot: Snapshot, word: Word) -> Finding | None:
    if word.mistake == "dash":
        found = finding("dash-typo", meant=word.meant)
        loses_advisor = word.meant == "--advisor" and not effective_pair(snapshot).advisor
        return found if loses_advisor else found.as_warning()
    if word.mistake == "unknown":
        # A newer client may have options that the catalog lacks.
        certain = word.meant in ("--advisor", "--agents") or not snapshot.is_newer
        return finding("bad-cli-option")._replace(certain=certain)
    if word.mistake == "no-value":
        return finding("bad-cli-option", variant="value")
    if has_bad_value(snapshot, word):
        # A newer client may accept more values.
        return finding("bad-cli-option", variant="value")._replace(certain=not snapshot.is_newer)
    is_last_agents_option = word is snapshot.launch.word("--agents")
    if is_last_agents_option and not word.expands and (fault := agents_fault(given_agents(snapshot))):
        return finding("bad-agents-json", variant=fault)
    return None


def _stream_without_verbose(snapshot: Snapshot) -> Word | None:
    """`--output-format stream-json`, if the client would refuse it for lack of `--verbose`."""
    launch = snapshot.launch
    word = launch.word("--output-format")
    if not word or word.value != "stream-json" or not launch.uses("-p", "--print"):
        return None
    # Either setting can stand for `--verbose`. If any file has one, we let the command pass.
    has_setting = any(layer.values.get(key) for layer in snapshot.layers for key in ("verbose", "viewMode"))
    return None if has_setting or launch.uses("--verbose") else word


def _skips_permissions_as_root(snapshot: Snapshot) -> Word | None:
    """An option that skips permission checks, if the client would refuse it because the user is root."""
    if not snapshot.is_root or _is_sandbox(snapshot):
        return None
    if allowing := snapshot.launch.word("--allow-dangerously-skip-permissions"):
        return allowing
    if _forbids_skipping(snapshot):
        return None
    mode = snapshot.launch.word("--permission-mode")
    if mode and mode.value == "bypassPermissions":
        return mode
    return snapshot.launch.word("--dangerously-skip-permissions")


def _is_sandbox(snapshot: Snapshot) -> bool:
    declared = snapshot.variable(var.IS_SANDBOX)
    return bool((declared and declared.value == "1") or snapshot.switch(var.BUBBLEWRAP))


def _forbids_skipping(snapshot: Snapshot) -> bool:
    """Whether a setting makes the client ignore a request to skip its checks, and start as usual."""
    tables = [setting.value for setting in snapshot.settings("permissions")]
    return any(isinstance(table, dict) and table.get("disableBypassPermissionsMode") for table in tables)


def _bare_mode(snapshot: Snapshot) -> Finding | None:
    """The finding to give a user with no key, placed at whatever turns bare mode on."""
    if bare := snapshot.launch.word("--bare"):
        return _placed(finding("bare-needs-key"), bare)
    if switch := snapshot.switch(var.BARE):
        return finding("bare-needs-key", switch, variant="variable")
    return None


def _has_key_for_bare(snapshot: Snapshot) -> bool:
    """`--bare` reads no stored sign-in and no subscription token, and only the key helper of `--settings`."""
    if snapshot.credential in ("cloud", "auth-token", "api-key"):
        return True
    return any(helper.layer.scope == "args" and helper.value for helper in snapshot.settings("apiKeyHelper"))
