"""Machine configurations, and what the real client did in each. The causes are model-labelled."""

import base64
import json
from pathlib import Path

import pytest

from advisor_setup.knowledge.catalog import load_catalog
from support.world import LOCAL, MANAGED, STATE, needs_posix

CASES = [
    json.loads(line) for line in (Path(__file__).parents[2] / "data/configs.jsonl").read_text().splitlines()
]
LOCATED = (
    "advisor-disabled",
    "feature-flags-disabled",
    "betas-disabled",
    "third-party-provider",
    "advisor-cleared",
)


def lay_out(world, case):
    def fill(text):
        return text.replace("{ROOT}", world.root.as_posix()).replace(":PORT", ":9")

    if LOCAL in case["files"] and case["cwd"] != "project":
        needs_posix()  # On Windows, the client does not look for that file at the git root.
    (world.root / STATE).unlink()
    del world.env["ANTHROPIC_API_KEY"]
    world.env |= {name: fill(value) for name, value in case["env"].items()}
    world.fake_client(case["version"])
    world.cwd = world.root / case["cwd"]
    world.cwd.mkdir(exist_ok=True)
    for name, content in case["files"].items():
        name = name.replace("managed/", MANAGED.removesuffix("managed-settings.json"))
        if isinstance(content, str):
            world.write(name, fill(content))
        elif "base64" in content:
            world.write(name, base64.b64decode(content["base64"]))
        else:
            link = world.write(name, "")
            link.unlink()
            link.symlink_to(fill(content["symlink"]))
    return [fill(word) for word in case["args"]]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_the_rules_predict_the_client(world, case):
    run = world.run("doctor", "--static", "--json", "--", *lay_out(world, case))
    found = {finding["id"] for finding in run.json["findings"]}

    # Nothing could be fetched while these were observed, and a login may be in a keychain.
    doubtful = case["cause"] in ("rollout-flag-missing", "not-logged-in")
    assert run.json["verdict"] in (["on"] if case["attached"] else ["off", "unknown"][: 1 + doubtful])
    assert run.code == {"on": 0, "off": 1, "unknown": 3}[run.json["verdict"]]
    assert found >= {case["cause"], *case["also"]} - {None}
    if main := load_catalog().find(case["main"] or ""):
        assert load_catalog().find(run.json["main_model"]) == main
    if case["cause"] in LOCATED:
        key, place = case["culprit"].split(" in ")
        source = next(finding["source"] for finding in run.json["findings"] if finding["key"] == key)
        if place in ("shell", "--settings"):
            assert source["scope"] == {"--settings": "args"}.get(place, place)
        else:
            assert Path(source["path"]).as_posix().endswith(place.split("/", 1)[1])
            assert key in Path(source["path"]).read_text("utf-8").splitlines()[source["line"] - 1]
