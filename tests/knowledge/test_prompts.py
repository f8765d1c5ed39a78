import textwrap
from typing import get_args

import pytest

from advisor_setup.knowledge import library
from advisor_setup.knowledge.prompts import is_verification_prompt, verification_prompt
from advisor_setup.rules.approach import Checkable


def test_the_prompt_is_one_line_that_names_the_area():
    assert "inspect the {login} code." in verification_prompt(" the {login}\ncode ")


@pytest.mark.parametrize("language", library.languages())
@pytest.mark.parametrize("approach", get_args(Checkable))
@pytest.mark.parametrize("area", ["", "the login flow"])
def test_each_prompt_is_recognized_in_any_language(language, approach, area):
    library.use(library.Library(language))
    prompt = verification_prompt(area, approach, "reviewer")
    library.use(library.Library())
    assert is_verification_prompt(prompt)
    assert is_verification_prompt(textwrap.fill(prompt, 40, break_on_hyphens=False) + "\n")
    assert not is_verification_prompt(f"{prompt} Then rewrite the whole project.")
