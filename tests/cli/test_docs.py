import re
import subprocess
from argparse import ArgumentParser

import pexpect
import pytest

from advisor_setup.cli import docs
from advisor_setup.knowledge import library
from advisor_setup.knowledge.pages import load_page, page_ids
from advisor_setup.knowledge.text import t

ERROR = "Error: No such tool available: advisor"


def commands(page_id):
    return "".join(re.findall(r"```\w+\n(.*?)```", load_page(page_id).markdown, re.DOTALL)).splitlines()


def in_terminal(world, *args, rows=24, **env):
    program, *rest = world.argv("docs", *args)
    env = {**world.env, "TERM": "xterm-256color", **env}
    with pexpect.spawn(program, rest, env=env, cwd=world.cwd, dimensions=(rows, 60)) as child:
        return child.read().decode(env.get("PYTHONIOENCODING", "utf-8")).replace("\r\n", "\n")


def test_a_query_shows_the_best_page_and_names_the_others(world):
    run = world.run("docs", "subagent", "wrong", "model")
    assert run.code == 0
    assert run.out.startswith("A subagent runs on the wrong model\n\nSomething outranks")
    assert re.search(r"Also close\n(  .*\n)*  subagents-inherit-advisor +Subagents consult", run.out)


def test_an_id_opens_only_its_page(world):
    page = load_page("turn-off")
    results = world.run("docs", "--json", "turn-off").json["results"]
    assert results == [{"id": "turn-off", "title": "Turn the advisor off", "summary": page.summary}]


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
    assert world.run("docs", "--json", "pancake recipe").json == {"results": []}


def test_with_no_terminal_the_index_is_a_list(world):
    assert sorted(re.findall(r"^  (\S+)", world.run("docs").out, re.MULTILINE)) == page_ids()
    assert sorted(each["id"] for each in world.run("docs", "--json").json["results"]) == page_ids()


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


def test_a_long_page_goes_to_the_pager_and_the_runners_up_come_after(world):
    pager = f"/bin/cat > {world.root / 'paged'}"
    shown = in_terminal(world, "gateway", "base", "url", PAGER=pager)
    assert commands("gateway-connection")[0] in (world.root / "paged").read_text()
    assert "Also close" in shown
    assert "Connect through" not in shown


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
    assert set(re.findall(r"\x1b\[([\d;]*)m", shown)) <= {"0", "1", "2"}


@pytest.mark.parametrize("language", ["en", "fr"])
def test_the_pagers_prompt_has_nothing_that_less_would_garble(language):
    library.use(library.Library(language))
    assert re.fullmatch(r"[A-Za-z ,]+", t("docs.pager"))
