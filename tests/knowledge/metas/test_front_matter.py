"""Front matter and layers' files as people and note-taking programs write them."""

import pytest

from memorytalk.errors import Invalid
from memorytalk.knowledge.metas.layer_file import parse_layer

LAYER = "layer: note\nfiles:\n  - pattern: readme.md\n    format:\n      fields:\n        owner: {type: string}\n"
TAGS = {"tags": ["a", "b"]}
READINGS = {
    "context: Fixed in PR #12 last week": {"context": "Fixed in PR #12 last week"},
    "context: 支付 👍 #12\ntags:\n  - 长 #3": {"context": "支付 👍 #12", "tags": ["长 #3"]},
    "# Above\ncontext: shop  # Beside\npinned: true #why": {"context": "shop", "pinned": True},
    "context: |-\n  \u3000\u3000先重试\n  再报警\ntags:\xa0a, b": {"context": "\u3000\u3000先重试\n再报警"} | TAGS,
    "tags: a, b": TAGS,
    "tags: a,b,": TAGS,
    "tags: a，b": TAGS,
    "tags: a、b": TAGS,
    "tags: #a #b": TAGS,
    'tags:\n  - "#a"\n  - #b': TAGS,
    "tags:\xa0\n\xa0\xa0-\xa0a\n\xa0\xa0- b\xa0": TAGS,
    "tags：a, b": TAGS,
    "tags:[a, b]": TAGS,
    'tags: ["a, b", "#1"]': {"tags": ["a, b", "#1"]},
    "pinned:\xa0yes,": {"pinned": True},
    "links: Retry, then page": {"links": ["Retry, then page"]},
    "sources: https://example.com/a,b": {"sources": ["https://example.com/a,b"]},
    'links:\n  - "[[shop/waits.card/readme|Waits]]"': {"links": ["shop/waits"]},
}


def card(desk, header, name="fact"):
    return desk.put("card", name, files={"readme.md": f"\n---\n{header}\n---\nRetry twice.\n"})


def test_fields_are_read_as_they_were_meant_and_outlast_an_edit(desk):
    for number, (header, fields) in enumerate(READINGS.items()):
        assert card(desk, header, str(number)).fields == fields, header
        assert desk.edit("card", str(number), issue="why").fields == fields | {"issue": "why"}, header


def test_obsidians_properties_are_kept_and_found_in_any_layer(desk):
    desk.add_layer(LAYER)
    header = "title: Retries\ndate: 2031-02-03T10:00\naliases:\n  - backoff\ncssclasses: []\ntags:"
    fields = {"title": "Retries", "date": "2031-02-03T10:00", "aliases": ["backoff"], "cssclasses": []}
    for layer in ("card", "issue", "note"):
        assert desk.put(layer, layer, files={"readme.md": f"---\n{header}\n---\n"}).fields == fields
        assert desk.edit(layer, layer, tags="a").fields == fields | {"tags": ["a"]}
    assert sorted(desk.found("backoff")) == ["card", "issue", "note"]


def test_a_layers_own_field_outranks_a_property_of_that_name(desk):
    desk.add_layer(LAYER.replace("owner: {type: string}", "Date: {type: date}"))
    assert desk.write("note", "a", date="3 Feb 2031").fields == {"Date": "2031-02-03"}


def test_a_refusal_has_the_cause_and_the_line(desk):
    causes = {
        "context: a\ncolour: red": "line 4: unknown field 'colour'",
        "context: a\nPinned: maybe": "line 4: field 'pinned' must be true or false",
        "links:\n  - a\n  - [[b]]": "line 5: field 'links.1' must be text",
        "tags: [a, b],\ncontext: a": "line 3.*ends with a comma",
        'context: "a",': "line 3.*ends with a comma",
        "tags:\n\t- a": "line 4.*with a tab",
        "tags: [#a, #b]\ncontext: a": "line 3.*starts a comment",
        "context: a\nissue: \x1b[1m": "line 4.*control character",
        "Only words": "line 3, is not a set of fields",
    }
    for header, cause in causes.items():
        with desk.refused(Invalid, cause):
            card(desk, header)


def test_a_layers_file_reads_the_same_when_pasted_from_a_page():
    assert (
        parse_layer(LAYER.replace("  ", "\xa0\xa0").replace("layer: ", "layer:\xa0")).protocol
        == parse_layer(LAYER).protocol
    )
    assert parse_layer(f"description: After PR #12\nrecall: yes #always\n{LAYER}").description == "After PR #12"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is empty"),
        ("# To do\n", "is empty"),
        (f"{LAYER}recall: true,\n", "line 7.*ends with a comma"),
        (LAYER.replace("string}", "string},"), "line 6.*ends with a comma"),
        (LAYER.replace("string", "str"), "line 6.*'str' is not one of"),
        (LAYER.replace("format", "fromat"), "line 4.*'fromat'"),
    ],
)
def test_a_broken_layers_file_is_refused_with_the_cause_and_the_line(text, cause):
    with pytest.raises(Invalid, match=cause):
        parse_layer(text)
