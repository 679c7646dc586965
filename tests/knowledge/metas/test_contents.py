import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from memorytalk.base.limits import MB
from memorytalk.base.text import decode_with_warnings
from memorytalk.cli.base import text_from
from memorytalk.client.metas import content_of
from memorytalk.errors import Invalid, TooLarge

CARD = "---\ncontext: 支付服务\ntags: [a, b]\n---\nAbove.\n\n---\n\nBelow.\n"
BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 60))


def test_a_card_reads_the_same_however_it_was_saved(desk):
    saved = {
        "clean": CARD.encode(),
        "bom": CARD.encode("utf-8-sig"),
        "crlf": CARD.replace("\n", "\r\n").encode(),
        "utf-16": CARD.encode("utf-16"),
        "unended": CARD.rstrip().encode(),
        "blank first line": f"\n{CARD}".encode(),
    }
    for name, data in saved.items():
        desk.by_hand(f"{name}.card/readme.md", data)
    assert desk.commit().refused == []
    for name in saved:
        card = desk.read("card", name)
        assert (card.fields, card.body) == ({"context": "支付服务", "tags": ["a", "b"]}, "Above.\n\n---\n\nBelow."), (
            name
        )
    assert desk.status() == []


def test_text_stays_as_typed(desk):
    for text in ("no", "1.10", "2031-02-03", "007", "null"):
        assert desk.put("card", text, files={"readme.md": f"---\ncontext: {text}\n---\n"}).fields == {"context": text}
        assert desk.edit("card", text, pinned="yes").fields == {"context": text, "pinned": True}


def test_a_body_that_starts_with_a_rule_is_not_front_matter(desk):
    card = desk.write("card", "fact", "---\ncontext: x\n---\nText")
    assert (card.fields, card.body) == ({}, "---\ncontext: x\n---\nText")


def test_bad_front_matter_is_refused_with_its_cause(desk):
    causes = {
        "context: a\ncontext: b\n": "duplicate key 'context'",
        BOMB: "alias",
        f"tags: {'[' * 500}{']' * 500}\n": "nested",
        "colour: red\n": "unknown field 'colour'",
        "pinned: maybe\n": "true or false",
        "context: a: b\n": "line 2",
        'issue: "a\\0b"\n': "NUL",
    }
    for header, cause in causes.items():
        with desk.refused(Invalid, cause):
            desk.put("card", "fact", files={"readme.md": f"---\n{header}---\n"})
    with desk.refused(Invalid, r"notes\.md"):
        desk.put("card", "fact", files={"notes.md": "x"})


def test_an_edit_keeps_what_it_does_not_name(desk):
    desk.write("card", "fact", "Body.", context="shop", tags=["a"])
    card = desk.edit("card", "fact", tags=None, pinned=True)
    assert (card.fields, card.body) == ({"context": "shop", "pinned": True}, "Body.")


def test_origin_bytes_come_back_exactly_and_text_is_found(desk):
    files = {
        "logo.png": b"\x89PNG\r\n\x1a\n" + bytes(range(256)),
        "deal.pdf": b"%PDF-1.7\r\n%\xe2\xe3\xcf\xd3\n\0",
        "gbk.txt": "订单服务的缓存改用集群，支付失败时重试两次。\r\n".encode("gbk"),
        "bom.txt": b"\xef\xbb\xbfa\r\n",
        "empty": b"",
    }
    for name, data in files.items():
        desk.origin(name, data)
        assert content_of(desk.read("origin", name)) == data == (desk.folder / name).read_bytes()
    assert desk.found("缓存") == ["gbk.txt"]


@pytest.mark.parametrize(
    "write",
    [{"body": "x" * MB}, {"body": "长" * (MB // 2)}, {"fields": {"context": "x" * 7 * MB}}],
    ids=["body", "bytes", "field"],
)
def test_an_objects_file_holds_one_megabyte(desk, write):
    with desk.refused(TooLarge, "1 MB"):
        desk.put("card", "fact", **write)
    assert len(desk.write("card", "fact", "x" * (MB - 1)).files["readme.md"]) == MB


def test_an_origin_file_holds_25_megabytes(desk):
    with desk.refused(TooLarge, "25 MB"):
        desk.origin("big", bytes(25 * MB + 1))
    assert len(content_of(desk.origin("big", bytes(25 * MB)))) == 25 * MB


def test_a_link_of_any_length_only_dangles(desk):
    assert len(desk.write("card", "fact", links=["#" * 100_000]).warnings[0]) < 400


NOTES = {
    "gb18030": "部署前先备份数据库",
    "big5": "付款失敗時重試兩次",
    "cp932": "支払いは二回再試行する C:\\temp ~",
    "euc_kr": "결제는 두 번 재시도한다",
    "cp1251": "Повторить платёж дважды",
    "cp1252": "Größe prüfen, dann zurück",
    "utf-16": "Retry twice",
    "utf-16-le": "Retry twice, then page",
}


@pytest.mark.parametrize("encoding", NOTES)
def test_a_short_note_in_another_encoding_is_read_and_found(desk, encoding):
    text = NOTES[encoding]
    desk.by_hand("fact.card/readme.md", f"{text}\n".encode(encoding))
    desk.commit()
    assert desk.read("card", "fact").body == text
    desk.origin("note.md", text.encode(encoding))
    assert sorted(desk.found(text.split()[0])) == ["fact", "note.md"]


@given(st.text(st.characters(exclude_categories=["Cc", "Cs"])), st.sampled_from(["utf-8", "utf-8-sig"]))
@example('<meta charset="windows-1251"> 支付', "utf-8")
@example("a +AGEAYgBj- b ~{<:Ky2;S{#,NpJ)l6HK!#~}", "utf-8")
@example("a" * 300_000 + "é", "utf-8")
def test_utf_8_is_never_taken_for_anything_else(text, encoding):
    text = text.lstrip("\ufeff")
    assert decode_with_warnings(text.encode(encoding), "note") == (text, [])


def test_the_command_line_names_the_encoding_that_it_guessed(tmp_path, capsys):
    (tmp_path / "note").write_bytes(NOTES["cp1251"].encode("cp1251"))
    assert text_from(f"@{tmp_path}/note") == NOTES["cp1251"]
    assert "read as Windows-1251" in capsys.readouterr().err
