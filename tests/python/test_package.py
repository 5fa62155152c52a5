"""What the package says of itself."""

import re

from conftest import program

import oxbow


def test_version_is_the_programs():
    assert re.fullmatch(r"\d+\.\d+\.\d+", oxbow.__version__)
    assert oxbow.__version__ == program("--version").split()[1]
