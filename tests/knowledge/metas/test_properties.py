import unicodedata

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from memorytalk.base.names import clean_path
from memorytalk.base.text import one_line, tidy
from memorytalk.base.values.metas import Argument
from memorytalk.errors import BadPath, Guarded
from memorytalk.knowledge.metas import front_matter
from memorytalk.knowledge.metas.issues import position_file, split_arguments, with_argument
from memorytalk.knowledge.metas.paths import Address, address_of, parse_address

LAYERS = ["origin", "issue", "card"]


def texts(*pieces):
    """Any text, rich in the pieces that a format gives a meaning to."""
    return st.lists(st.sampled_from(pieces) | st.text(max_size=3), max_size=8).map("".join)


paths = texts("/", ".", " ", ".card", ".issue", ".git", "e\u0301", "a", "b")
prose = texts("\n", "---", "- ", " ", ": ", "#", "\\", "\x85", "no", "- by: ", "- evidence: ", "## Arguments", "[for]")


@pytest.mark.slow
@given(st.sampled_from(LAYERS), paths)
def test_an_accepted_path_has_one_spelling_and_one_owner(layer, path):
    try:
        address = parse_address(layer, path, LAYERS)
    except (BadPath, Guarded):
        assume(False)
    for spelling in (address.path, address.location, unicodedata.normalize("NFD", address.path)):
        assert parse_address(layer, spelling, LAYERS) == address
    assert address_of(address.location, LAYERS) == address


@given(paths | prose)
def test_any_claim_gets_a_usable_file(claim):
    file = position_file(Address("issue", "why"), claim, "p1", [])
    assert clean_path(file) == file
    assert file.count("/") == 1


@given(st.dictionaries(st.sampled_from(["context", "tags", "no"]), prose | st.lists(prose, max_size=3)), prose)
def test_front_matter_gives_back_what_was_put_in(fields, body):
    assert front_matter.parse(front_matter.render(fields, body)) == (fields, body.strip("\n"))


arguments = st.builds(
    Argument,
    stance=st.sampled_from(["for", "against", "note"]),
    text=prose.map(lambda text: tidy(text).strip()).filter(bool),
    evidence=st.lists(prose.map(one_line).filter(bool), max_size=2),
    by=st.sampled_from(["alice", None]),
)


@given(st.lists(arguments, min_size=1, max_size=3))
def test_arguments_come_back_as_they_were_made(made):
    body = "Reasoning.\n\n- A list of its own."
    for argument in made:
        body = with_argument(body, argument)
    assert split_arguments(body) == ("Reasoning.\n\n- A list of its own.", made)
