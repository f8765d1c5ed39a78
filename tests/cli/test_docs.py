import re
import subprocess
from argparse import ArgumentParser

import pytest

from advisor_setup.actions.docs import RUNNABLE, commands_in
from advisor_setup.cli import docs
from advisor_setup.cli.arguments import parse
from advisor_setup.knowledge import library
from advisor_setup.knowledge.pages import listed_id, load_page, page_ids, parse_page
from advisor_setup.knowledge.text import t
from support.terminal import CTRL_C, DOWN, ENTER, ESCAPE, Terminal
from support.world import USER

ERROR = "Error: No such tool available: advisor"


def commands(page_id):
    return "".join(re.findall(r"```\w.*?\n(.*?)```", load_page(page_id).markdown, re.DOTALL)).splitlines()


def at_terminal(world, *args, rows=24, columns=80, **env):
    return Terminal(world.argv("docs", *args), {**world.env, **env}, world.cwd, columns, rows)


def in_terminal(world, *args, rows=24, **env):
    """All that is written until the reader leaves the page."""
    with at_terminal(world, *args, rows=rows, columns=60, **env) as terminal:
        if env.get("TERM") != "dumb":
            terminal.answer("q Quit", "q")
        assert terminal.finish() == 0
        return terminal.raw.decode(env.get("PYTHONIOENCODING", "utf-8")).replace("\r\n", "\n")


def test_a_query_shows_the_best_page_and_names_the_others(world):
    run = world.run("docs", "subagent", "wrong", "model")
    assert run.code == 0
    assert run.out.startswith("A subagent runs on the wrong model\n\nA subagent with no")
    others = re.findall(r"^  (\S+)", run.out.partition("try these\n")[2], re.MULTILINE)
    assert len(others) == 2
    assert "use-a-subagent" in others


@pytest.mark.parametrize("query", ["turn-off", ERROR])
def test_an_id_or_a_known_error_needs_no_other_titles(world, query):
    assert "try these" not in world.run("docs", query).out


def test_a_terminal_gets_the_other_titles_even_when_the_pager_is_skipped(world):
    shown = in_terminal(world, "subagent", "wrong", "model", PAGER="/bin/true")
    assert "How the model is chosen" not in shown
    assert "use-a-subagent" in shown.partition("try these")[2]


def test_a_newcomer_is_led_from_the_index_through_the_reading_order(world):
    with at_terminal(world, rows=120) as terminal:
        terminal.answer("Read these in order", ENTER)
        for title in "What the advisor is", "Advisor, opusplan", "Turn the advisor on", "really consulted":
            terminal.wait_for(title)
            terminal.answer("n Next page", "n")
        terminal.wait_for("One consultation, worked out")


def test_an_id_opens_only_its_page(world):
    page = load_page("turn-off")
    results = world.run("docs", "--json", "turn-off").json["results"]
    assert results == [
        {"id": "turn-off", "title": "Turn the advisor off, or uninstall", "summary": page.summary}
    ]


def test_a_weak_match_lists_its_candidates_and_opens_none(world):
    run, data = world.run("docs", "gateway"), world.run("docs", "--json", "gateway").json
    assert (run.code, data["strong"]) == (0, False)
    assert run.out.startswith("? No page clearly answers that")
    assert re.findall(r"^  (\S+)", run.out, re.MULTILINE) == [each["id"] for each in data["results"]]
    assert world.run("docs", "--json", ERROR).json["strong"] is True


def test_troubleshoot_does_not_route_on_a_weak_match(world):
    assert world.run("troubleshoot", "--json", "advisor gateway").json["topic"] is None
    said = world.run("troubleshoot", "--no-input", "advisor gateway").text
    assert "not sure what that describes" in said
    assert "`gateway-drops-tool`" in said


def test_a_query_may_start_with_a_dash(world):
    run = world.run("docs", "--json", "--", "--subagents", "haiku")
    assert run.json["results"][0]["id"] == "subagents-flag-myth"


@pytest.mark.parametrize("pasted", [ERROR.encode("utf-8-sig"), b"\xff\xe9 " + ERROR.encode()])
def test_a_dash_reads_standard_input(world, pasted):
    assert world.run("docs", "--json", "-", stdin=pasted).json["results"][0]["id"] == "gateway-drops-tool"


def test_too_much_input_is_refused(world):
    run = world.run("docs", "-", stdin="x " * 500_001)
    assert (run.code, run.out) == (2, "")
    assert "limit of 1 MB" in run.text


def test_a_miss_says_what_to_try(world):
    run = world.run("docs", "pancake recipe")
    assert run.code == 1
    assert run.out.startswith("Nothing found.")
    assert "`advisor-setup troubleshoot`" in run.out
    assert world.run("docs", "--json", "pancake recipe").json == {"results": [], "strong": False}


def test_with_no_terminal_the_index_is_a_list(world):
    listed = sorted(set(map(listed_id, page_ids())))
    assert sorted(re.findall(r"^  (\S+)", world.run("docs").out, re.MULTILINE)) == listed
    assert sorted(each["id"] for each in world.run("docs", "--json").json["results"]) == listed


@pytest.mark.parametrize("language", ["en", "fr"])
def test_piped_pages_are_plain_text_with_whole_commands(world, language):
    library.use(library.Library(language))
    for page_id in page_ids():
        lines = world.run("docs", "--lang", language, page_id).out.splitlines()
        assert lines[0] == load_page(page_id).title
        assert set(commands(page_id)) <= set(lines)
        prose = [line for line in lines if line not in commands(page_id) and "https:" not in line]
        assert [line for line in prose if len(line) > 80 or line.count("`") % 2] == []
        assert not re.search(r"^#|\]\(|\x1b", "\n".join(prose), re.MULTILINE)


def test_a_teams_page_is_text_and_never_terminal_escapes(world):
    page = "# Ours\n\n[red]Ask\x1b[2J\nSam.\n\n1. Run:\n\n   ~~~\n   # first\n   ls\n   ~~~\n"
    world.write("team/en/pages/ours.md", page)
    out = world.run("docs", "--flows", world.root / "team", "ours").out
    assert out.startswith("Ours\n\n[red]Ask\\x1b[2J Sam.\n1.  Run:\n\n# first\nls\n")


def test_completion_offers_page_ids():
    parser = ArgumentParser()
    docs.add_arguments(parser)
    assert parser._actions[-1].completer(prefix="") == page_ids()


@pytest.mark.parametrize("args", [["--json", "cost"], ["--json", "pancake"]])
def test_a_lookup_for_a_script_loads_no_heavy_library(world, args):
    env = {**world.env, "PYTHONPROFILEIMPORTTIME": "1"}
    done = subprocess.run(world.argv("docs", *args), env=env, capture_output=True, text=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "Stemmer" in imported
    assert imported.isdisjoint({"rich", "pydantic", "markdown_it", "prompt_toolkit"})


def test_less_is_told_the_encoding_whatever_the_locale(world):
    assert "utf-8" in in_terminal(world, "gateway-connection", PAGER="echo $LESSCHARSET", LANG="xx_XX.UTF-8")


def test_a_long_page_goes_to_the_pager_without_its_sources(world):
    shown = in_terminal(world, "gateway", "base", "url", PAGER=f"/bin/cat > {world.root / 'paged'}")
    paged = (world.root / "paged").read_text()
    assert commands("gateway-connection")[0] in paged
    assert "Sources" not in paged
    assert "Connect through" not in shown


def test_sources_alone_start_no_pager_and_show_on_request(world):
    rows = len(world.run("docs", "turn-off").out.splitlines()) - 2
    with at_terminal(world, "turn-off", rows=rows, PAGER="/bin/true") as terminal:
        terminal.wait_for("q Quit")
        assert terminal.lines[0] == "Turn the advisor off, or uninstall"
        terminal.answer("s Sources", "s")
        terminal.wait_for("https://code.claude.com/docs/en/env-vars")


def test_browsing_goes_from_a_weak_match_to_a_related_page_and_the_index(world):
    with at_terminal(world, "gateway", rows=120) as terminal:
        terminal.answer("Browse every page", DOWN * 4 + ENTER)
        terminal.answer("Type a word", "symlink" + ENTER)
        terminal.answer("q Quit", "r")
        terminal.answer("Back", ENTER)
        terminal.wait_for("The order, highest first")
        terminal.answer("q Quit", "i")
        terminal.answer("symptom: symlink", ESCAPE)
        terminal.answer("q Quit", CTRL_C)
        assert terminal.finish() == 130


def test_the_index_lists_a_merged_page_for_either_of_its_cases(world):
    with at_terminal(world, rows=120) as terminal:
        terminal.answer("Type a word", "invalid beta flag")
        terminal.wait_for("> A gateway rejects the advisor or its beta header")


def test_an_offered_command_keeps_the_language_and_never_gets_a_yes(world):
    world.write(USER, {"advisorModel": "opus"})
    with at_terminal(world, "--yes", "--static", "--lang", "fr", "turn-off", rows=80) as terminal:
        terminal.answer("1 Lancer off", "1")
        terminal.answer("> Non")
        terminal.wait_for("toujours enregistré")
        terminal.answer("q Quitter")
        assert terminal.finish() == 0
    assert world.read(USER) == {"advisorModel": "opus"}


@pytest.mark.parametrize(
    ("markdown", "offered"),
    [
        (
            "`advisor-setup doctor`, `advisor-setup cost calls`, `advisor-setup doctor`",
            ["doctor", "cost calls"],
        ),
        ("```sh\nadvisor-setup gateway --live\n```", ["gateway --live"]),
        ("`advisor-setup off --yes` `advisor-setup --yes off` `advisor-setup flows run ours`", []),
        ("`advisor-setup gateway --url https://x.test` `advisor-setup doctor --client ./x`", []),
        ("`advisor-setup doctor; ls` `sudo advisor-setup doctor` `claude update`", []),
    ],
)
def test_a_page_offers_only_our_commands_to_the_letter(markdown, offered):
    assert commands_in(parse_page("ours", markdown)) == offered


@pytest.mark.parametrize("command", sorted(RUNNABLE))
def test_every_command_that_can_be_offered_exists(command):
    assert parse(command.split(), {}).command == command.split()[0]


@pytest.mark.parametrize(("rows", "pager"), [(80, "/bin/true"), (24, "no-such-pager"), (24, "")])
def test_a_page_is_printed_when_it_fits_or_no_pager_runs(world, rows, pager):
    assert "Connect through" in in_terminal(world, "gateway-connection", rows=rows, PAGER=pager)


def test_a_dumb_latin_1_terminal_gets_the_whole_page(world):
    shown = in_terminal(world, "--lang", "fr", "gateway-connection", TERM="dumb", PYTHONIOENCODING="latin-1")
    assert "URL et clé" in shown
    assert commands("gateway-connection")[0] in shown.splitlines()
    assert "\x1b" not in shown
    assert "?" not in shown


def test_no_color_is_honoured(world):
    shown = in_terminal(world, "turn-off", rows=80, NO_COLOR="1")
    assert set(";".join(re.findall(r"\x1b\[([\d;]*)m", shown)).split(";")) <= {"0", "1", "2"}


@pytest.mark.parametrize("language", ["en", "fr"])
def test_the_pagers_prompt_has_nothing_that_less_would_garble(language):
    library.use(library.Library(language))
    assert re.fullmatch(r"[A-Za-z ,]+", t("docs.pager"))
