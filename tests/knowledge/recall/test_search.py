import pytest
from hypothesis import given
from hypothesis import strategies as st

from memorytalk.knowledge.metas.moves import move
from memorytalk.knowledge.metas.store import Write
from memorytalk.knowledge.recall.stems import start_of, stem

CARDS = {
    "zh": "订单服务的缓存改用Redis集群",
    "ja": "注文サービスのキャッシュはMemcachedを使います",
    "ko": "주문 서비스의 캐시는 발키를 사용합니다",
    "Zeppelin timetable": "Nothing of the title is said here.",
    "retries": "Payments are retried twice before paging",
    "apostrophe": "You can't deploy on Fridays",
    "file": "Reading goes through lib/io.py",
    "scattered": "Py files, the lib folder and io are unrelated words",
    "flag": "Always pass --dry-run first",
    "colon": "The ratio is a:b",
    "cpp": "The engine is written in C++",
    "c": "The driver is written in C",
    "keyword": "This is NOT optional",
    "symbols": 'Say "cheese" and match with *',
    "camel": "Set retryPolicy in the client",
}


def test_words_are_found_in_any_script_case_width_or_order(card, found):
    for title, body in CARDS.items():
        card(title, body)
    best = {
        "zh": ["缓存", "Redis", "REDIS", "Ｒｅｄｉｓ", "缓存用什么", "集群 订单"],
        "ja": ["キャッシュ", "ｷｬｯｼｭ", "memcached", "キャッシュは何ですか"],
        "ko": ["캐시", "캐시 주문", "발키"],
        "Zeppelin timetable": ["zeppelin"],
        "retries": ["twice payment", "when do we page about payments?"],
        "apostrophe": ["can't", "can’t"],
        "file": ["lib/io.py"],
        "flag": ["dry-run", "--dry-run"],
        "colon": ["a:b"],
        "cpp": ["C++"],
        "symbols": ['"', "*", '"cheese'],
        "camel": ["retryPolicy", "retry_policy", "policy"],
    }
    assert {q: found(q)[0] for queries in best.values() for q in queries} == {
        q: title for title, queries in best.items() for q in queries
    }
    assert "keyword" in found("NOT")
    assert found("submarine") == found("") == found("  ") == []


def test_no_query_is_an_error(bench, card):
    card("one", "Some text")

    @given(st.text(st.characters(codec="utf-8")) | st.text('"*^():-+ ANDORNEAR{}\0缓'))
    def search(query):
        assert bench.search(query, limit=5).query == query

    search()


def test_search_follows_edits_moves_and_deletions(bench, alice, card, found):
    card("shop/cache", "Uses Redis")
    assert found("redis") == ["shop/cache"]
    card("shop/cache", "Uses Valkey")
    assert (found("redis"), found("valkey")) == ([], ["shop/cache"])
    move(bench.metas, bench.metas.address("card", "shop/cache"), "infra/cache", by=alice)
    assert found("valkey") == ["infra/cache"]
    bench.metas.remove(bench.metas.address("card", "infra/cache"), by=alice)
    assert found("valkey") == []


def test_search_covers_works_people_positions_and_origin(bench, alice):
    work = bench.works.create("Ask alice about queues", by=alice)
    issue = bench.metas.address("issue", "jobs")
    bench.metas.write(issue, Write(), create=True, by=alice)
    bench.actions.act(issue, "position", {"claim": "Use a queue"}, by=alice)
    notes = Write(content="第一行\r\nalice 说要用 queue".encode("gbk"))
    bench.metas.write(bench.metas.address("origin", "notes.txt"), notes, create=True, by=alice)

    assert {hit.id for hit in bench.search("queue", limit=9).hits} == {work.id, "jobs", "notes.txt"}
    result = bench.search("alice", limit=9)
    assert (result.hits[0].kind, result.counts) == ("user", {"user": 1, "work": 1, "meta": 1})
    (hit,) = bench.search("queue", limit=9, layer="origin").hits
    assert (hit.snippet, hit.line) == ("alice 说要用 queue", 2)


def test_a_long_prompt_is_searched_by_its_telling_words(card, found):
    for number in range(5):
        card(f"filler {number}", " ".join(f"common{word}" for word in range(60)))
    card("needle", "The zeppelin leaves at noon")
    assert "needle" in found(" ".join(f"common{word}" for word in range(60)) + " zeppelin")


def test_the_index_can_be_deleted_at_any_time(instance, card, found):
    card("before", "A zeppelin")
    assert found("zeppelin") == ["before"]
    (instance.home / "index.db").unlink()
    card("after", "Another zeppelin")
    assert sorted(found("zeppelin")) == ["after", "before"]
    assert (instance.home / "index.db").exists()


@pytest.mark.parametrize("keep", [0, 4096], ids=["not a database", "damaged pages"])
def test_a_damaged_index_is_rebuilt(instance, keep):
    with instance.workbench() as bench:
        address = bench.metas.address("card", "one")
        bench.metas.write(address, Write(body="A zeppelin"), create=True, by=bench.accounts.owner(None))
        assert bench.search("zeppelin", limit=5).hits
    index = instance.home / "index.db"
    data = index.read_bytes()
    index.write_bytes(data[:keep] + b"\xa5" * (len(data) - keep))
    with instance.workbench() as bench:
        assert [hit.id for hit in bench.search("zeppelin", limit=5).hits] == ["one"]


@pytest.mark.slow
def test_the_api_wants_every_tag_that_is_given(server):
    api = server.client()
    both, one = (api.memories.add(f"The cache is {tags[-1]}.", tags=tags).id for tags in (["ci", "cold"], ["ci"]))
    for tags, expected in (([], {both, one}), (["ci"], {both, one}), (["cold", "ci"], {both})):
        assert {hit.id for hit in api.search("cache", tags=tags).hits} == expected
        assert {item.id for item in api.recall("cache", tags=tags).items} == expected
    with server.http(api.auth.create_key().token) as http:
        assert http.get("/api/search", params={"q": "cache", "tag": ["ci"] * 21}).status_code == 422


def test_many_small_writes_leave_few_segments(bench, card):
    for number in range(20):
        card(f"card {number}", f"Lesson {number} about caches.")
        bench.documents.catch_up()
        bench.documents.merge_segments()
        assert bench.index.run(lambda db: db.execute("SELECT count(DISTINCT segid) FROM terms_idx").fetchone()[0]) <= 4
    assert len(bench.search("caches", limit=99).hits) == 20


@pytest.mark.parametrize("word", ["key", "days", "buy", "GUI", "policy"])
def test_a_snippet_shows_a_word_whose_stem_is_spelt_otherwise(bench, card, word):
    card("long", f"{'Like data, guard the budget. ' * 20}Here is the {word}. {'And so on. ' * 20}")
    assert f"the {word}." in bench.search(word, limit=1, mode="keyword").hits[0].snippet
    assert word.lower().startswith(start_of(stem(word.lower())))


def test_the_start_of_a_word_finds_it_and_no_word_that_only_begins_alike(card, found):
    for word in ("authentication", "deployment", "control", "ticket", "ticket1299"):
        card(word, "Text.")
    starts = {
        "au": "authentication",
        "authenticat": "authentication",
        "deploym": "deployment",
        "ticket12": "ticket1299",
    }
    assert {start: found(start) for start in starts} == {start: [word] for start, word in starts.items()}
    assert (found("contract"), found("ticket1234")) == ([], [])
