import html
import json
from base64 import b64encode
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from advisor_setup.rules.gateway.excerpts import EXCERPT_LENGTH, excerpt

SECRET = 'Zq7/xK"9<pLm+4Rt8vWy2Bn6'


@pytest.mark.parametrize(
    "echo",
    [
        SECRET,
        SECRET[:12],
        SECRET[-9:],
        json.dumps(json.dumps(SECRET).replace("/", "\\/")),
        "".join(f"\\u{ord(char):04x}" for char in SECRET),
        quote(SECRET, safe=""),
        html.escape(SECRET),
        f"Zq7****{SECRET[-4:]}",
        f"...{SECRET[-4:]}",
    ],
)
def test_an_echo_is_hidden(echo):
    assert excerpt(f"bad key {echo} here", [SECRET]).replace('"', "") == "bad key [hidden] here"


@pytest.mark.parametrize("user", ["a", "ab", "abc"])
def test_basic_credentials_are_hidden_at_every_alignment(user):
    encoded = b64encode(f"{user}:{SECRET}".encode()).decode()
    shown = excerpt(f"Basic {encoded}", [SECRET])
    assert "[hidden]" in shown
    assert encoded[8:16] not in shown


@given(st.integers(0, 2 * EXCERPT_LENGTH))
def test_shortening_leaves_no_piece_of_a_secret(position):
    assert SECRET[:3] not in excerpt("x" * position + " " + SECRET, [SECRET])


def test_a_short_secret_is_hidden_but_a_header_of_one_digit_is_not():
    assert excerpt("key hunter2 refused, code 401", ["hunter2", "1"]) == "key [hidden] refused, code 401"


def test_the_innermost_message_is_quoted():
    inner = json.dumps({"type": "error", "error": {"message": "tools.0.model: x"}})
    assert excerpt(json.dumps({"error": {"message": f"Upstream said {inner}"}}), []) == "tools.0.model: x"


def test_a_page_is_reduced_to_its_title_or_text():
    assert excerpt("<html><title>Blocked</title><h1>Blocked</h1></html>", []) == "Blocked"
    assert excerpt("<html><style>p{}</style>\n<p>Sign&nbsp;in</p></html>", []) == "Sign in"


@given(st.text(), st.lists(st.text()))
def test_any_text_gives_one_short_line(body, secrets):
    shown = excerpt(body, secrets)
    assert len(shown) <= EXCERPT_LENGTH
    assert "\n" not in shown
