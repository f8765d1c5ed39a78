import pytest
from hypothesis import given
from hypothesis import strategies as st

from advisor_setup.rules.redaction import inert, public_url, scrub


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("https://gw.example/anthropic", "https://gw.example/anthropic"),
        ("https://me:p@ss/word@gw.example:8/v1", "https://gw.example:8/v1"),
        ("https://gw.example/?key=se@cret", "https://[hidden]"),
        ("me:secret@gw.example", "gw.example"),
        ("https://gw.example/?key=secret#secret", "https://gw.example/"),
        ("https://gw.example/0123456789abcdef0123/v1", "https://gw.example/[hidden]/v1"),
    ],
)
def test_a_public_url_holds_no_credential(url, shown):
    assert public_url(url) == shown


def test_keys_are_hidden_by_their_shape():
    assert scrub("use sk-ant-api03-abcdef at http://me:pw@host/") == "use [hidden] at http://host/"


@given(st.text(st.characters()))
def test_inert_text_cannot_drive_a_terminal(text):
    assert not {byte for byte in inert(text).encode() if byte < 32 or byte == 127} - {9, 10}


@pytest.mark.parametrize("name", ["sk-learn-experiments", "sk-learn-2024-notes", "sk-Telecom-Reports"])
def test_a_folder_is_not_a_key(name):
    assert scrub(f"/home/me/{name}/x") == f"/home/me/{name}/x"


@pytest.mark.parametrize("key", ["sk-9f8a7b6c5d4e", "sk-QwErTyUiOpAs", "sk-proj-abcdefgh", "sk-1234567890"])
def test_other_vendors_keys(key):
    assert scrub(key) == "[hidden]"
