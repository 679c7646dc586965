from dataclasses import replace

import pytest

from memorytalk.errors import Forbidden, NotFound
from memorytalk.knowledge.briefing.selection import Audience
from memorytalk.knowledge.metas.store import Write
from tests.support import git

ADR = "# Thumbnails\n\n## Status\n\n{}\n\n## Decision\n\nThumbnails are rendered {}, so the gallery opens at once.\n"
ASKED = "When should gallery thumbnails be rendered?"


@pytest.fixture
def shop(make_project):
    (shop := make_project("shop")).commit({"docs/adr/1.md": ADR.format("Accepted", "on upload")})
    return shop


def test_a_passage_comes_with_its_path_standing_and_heading(shop):
    assert "shop:docs/adr/1.md (documented, 20" in (told := shop.told())
    assert "› Thumbnails › Decision\n> Thumbnails are rendered on upload" in told
    assert [shop.told(prompt) for prompt in ("go ahead", "Rotate the ledger's signing keys")] == ["", ""]
    assert shop.told(projects=["bank"]) == ""


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gb18030"])
def test_a_chinese_document_is_read_as_it_was_saved(shop, encoding):
    text = "# 退款流程\r\n\r\n状态：已废弃\r\n\r\n超过两百元的退款必须由第二个人审批，因为曾经发生过误退。\r\n"
    shop.commit({"文档/退款.md": text.encode(encoding)})
    assert "This no longer holds" in (told := shop.told("退款审批流程")) and "第二个人" in told


@pytest.mark.parametrize(
    "opening",
    [
        "---\nstatus: superseded\n---\n# Refunds\n",
        '---\n# These are optional.\nstatus: "superseded by ADR-7"\n---\n\n# Refunds  \n',
        '+++\ntitle = "Refunds"\nstatus = "superseded"\n+++\n',
        "Status: superseded\n\n=======  \nRefunds  \n=======  \n",
    ],
)
def test_a_title_and_status_are_read_however_they_are_written(shop, opening):
    text = "A second person approves each large refund.\n```\nrefund\n\n# large refund, second person\n```"
    shop.commit({"docs/adr/2.md": f"{opening}\n{text}"})
    told = shop.told("Who approves a large refund?")
    assert ") › Refunds\nThis no longer holds.\n> A second person" in told


def test_only_the_default_branchs_tracked_files_count(shop):
    git(shop.folder, "checkout", "-b", "idea")
    shop.commit({"docs/adr/1.md": ADR.format("Accepted", "lazily")})
    assert "lazily" not in shop.told()


def test_translations_copies_vendored_files_and_reference_material_are_left_out(shop):
    others = ["docs/adr/1.zh.md", "vendor/x/README.md", "tests/docs/adr/1.md", "versioned_docs/version-1.0/a.md"]
    shop.commit({path: ADR.format("Accepted", f"on upload, says {path}") for path in others})
    assert shop.told().count("shop:") == 1
    shop.commit({"docs/adr/1.zh.md": None, "docs/adr/twin.md": ADR.format("Accepted", "on upload")})
    assert shop.told().count("shop:") == 1
    assert "says tests/docs" in shop.bench.sources.read("shop:tests/docs/adr/1.md", by=shop.by).text


@pytest.mark.slow
@pytest.mark.parametrize("how", ["itself", "import", "import of an import", "link", "copy"])
def test_what_the_agent_loads_by_itself_is_left_out(shop, how):
    rules = "# Pastry\n\nCroissant dough must be laminated with cold butter, in three folds.\n"
    if how == "link":
        (shop.folder / "CLAUDE.md").symlink_to("RULES.md")
    shop.commit(
        {
            "itself": {"CLAUDE.md": rules},
            "import": {"CLAUDE.md": "See @RULES.md.", "RULES.md": rules},
            "import of an import": {"CLAUDE.md": "@docs/a.md", "docs/a.md": "@../RULES.md", "RULES.md": rules},
            "link": {"RULES.md": rules},
            "copy": {"CLAUDE.md": rules, "RULES.md": rules},
        }[how]
    )
    asked = "How is croissant dough laminated with cold butter?"
    assert ["three folds" in shop.told(asked, agent=agent) for agent in ("claude", "codex")] == [False, True]


def test_a_commit_is_given_for_its_reason_and_a_revert_is_a_warning(shop):
    assert (
        shop.commit(
            {"pay.py": "7"},
            "Cap payment retries at seven\n\nAn eighth trips the provider's limiter, which bans us for an hour.",
        ).commits
        == 1
    )
    assert "bans us" in shop.told("raise the payment retries cap")
    git(shop.folder, "revert", "--no-edit", "HEAD")
    shop.learn()
    assert "tried and dropped" in (told := shop.told("raise the payment retries cap")) and "bans us" in told


def test_an_edited_or_deleted_document_corrects_its_holder_once(bench, shop):
    def prompt(text="go ahead"):
        payload = {"hook_event_name": "UserPromptSubmit", "session_id": "c1", "cwd": str(shop.folder), "prompt": text}
        return bench.hooks.handle("claude", payload, by=shop.by)

    assert "on upload" in prompt(ASKED)
    shop.commit({"docs/adr/1.md": ADR.format("Accepted", "on upload") + "\n## Notes\n\nNone.\n"})
    assert prompt() == ""
    shop.commit({"docs/adr/1.md": ADR.format("Accepted", "in a queue")})
    assert ("in a queue" in prompt(), prompt()) == (True, "")
    shop.commit({"docs/adr/1.md": None})
    assert ("was deleted" in prompt(), prompt()) == (True, "")


def test_a_conversation_is_its_owners_until_shared_and_the_later_one_leads(bench, alice, shop):
    shop.say("c1", 1, "How do we merge duplicate contacts?", "Duplicate contacts merge by keeping the newest.")
    assert shop.say("c2", 9, "Amend how duplicate contacts merge", "Keep the fullest.").private_conversations == 2
    asked = "duplicate contacts merge wrongly"
    told = shop.told(asked, user="alice")
    assert told.index("later than the next") < told.index("fullest") < told.index("newest")
    assert "fullest" not in shop.told(asked, user="alice", conversation="c2")
    assert shop.told(asked, user="admin") == ""
    with pytest.raises(NotFound):
        bench.sources.read("shop:conversation c1 1", by=replace(alice, name="admin"))

    bench.sources.set("shop", enabled=None, exclude=None, share=True, by=alice)
    assert "fullest" in shop.told(asked, user="admin")
    assert shop.told(asked, user="admin", sees_works=False) == ""
    shop.say("c2", 10, "Between us, duplicate contacts are Bob's fault")
    assert "Bob" not in shop.told(asked, user="admin")


def test_erased_text_leaves_the_sources_too(bench, alice, shop, instance):
    shop.say("c1", 1, "The door code is quokkafjord", "Noted.")
    bench.eraser.erase("quokkafjord", by=alice)
    assert shop.learn().documents == 1
    assert not any(b"quokkafjord" in file.read_bytes() for file in instance.home.glob("sources.db*"))


def test_a_person_can_mute_exclude_or_turn_it_off(bench, alice, shop):
    with pytest.raises(Forbidden):
        bench.sources.mute("shop:docs/adr/1.md", True, by=replace(alice, through_agent=True))
    for change in (
        lambda on: bench.sources.mute("shop:docs/adr/1.md", not on, by=alice),
        lambda on: bench.sources.set("shop", enabled=None, exclude=[] if on else ["adr/"], share=False, by=alice),
        lambda on: bench.sources.set("shop", enabled=on, exclude=None, share=False, by=alice),
    ):
        for on in (False, True):
            change(on)
            assert bool(shop.told()) == on


def test_a_huge_or_binary_file_is_named_and_skipped(shop):
    state = shop.commit(
        {"big.md": "word " * 300_000, "blob.txt": bytes(range(256)) * 9, "empty.md": "", "z.md": "Last."}
    )
    assert ([each.split(":")[0] for each in state.skipped], state.documents) == (["big.md", "blob.txt"], 3)
    assert shop.bench.sources.read("shop:z.md", by=shop.by).text.strip() == "Last."


@pytest.mark.parametrize(("options", "documents"), [(["--depth=1"], 1), (["--filter=blob:none", "--no-checkout"], 0)])
def test_a_shallow_or_partial_clone_is_read_without_fetching(bench, alice, shop, tmp_path, options, documents):
    git(shop.folder, "config", "uploadpack.allowFilter", "true")
    git(tmp_path, "clone", *options, shop.folder.as_uri(), "copy")
    git(copy := tmp_path / "copy", "remote", "set-url", "origin", "https://git.example.invalid/t/copy.git")
    state = bench.sources.learn(copy, by=alice)
    assert (state.documents, len(state.skipped), bool(state.commit)) == (documents, 1 - documents, True)


def test_an_agents_echo_of_what_it_was_given_is_not_recalled(bench, shop):
    payload = {"hook_event_name": "UserPromptSubmit", "session_id": "c1", "cwd": str(shop.folder), "prompt": ASKED}
    bench.hooks.handle("claude", payload, by=shop.by)
    shop.say(
        "c1", 1, ASKED, "Thumbnails are rendered on upload, so the gallery opens at once.\nI also fixed the cache."
    )
    assert bench.sources.read("shop:conversation c1 1", by=shop.by).text.endswith("Agent: I also fixed the cache.")


def test_an_unreadable_repository_is_named_and_what_was_learned_stays(shop):
    (shop.folder / "new.md").write_text("New.")
    git(shop.folder, "add", ".")
    git(shop.folder, "commit", "-m", "More")
    tree = git(shop.folder, "rev-parse", "HEAD^{tree}")
    (shop.folder / ".git/objects" / tree[:2] / tree[2:]).unlink()
    assert shop.learn().skipped[0].startswith("The repository") and "on upload" in shop.told()


def test_a_long_card_is_given_by_its_passage_and_not_for_scattered_words(bench, alice, shop):
    filler = "\n\n".join(f"Paragraph {number} tells of nothing much. " * 12 for number in range(40))
    body = f"A ledger is kept.\n\n{filler}\n\n## Refunds\n\nRefunds need a second approver, and a signing key."
    bench.metas.write(bench.metas.address("card", "shop/handbook"), Write(body=body), create=True, by=alice)
    brief = bench.query_briefs.for_query("refunds approver", Audience(projects=["shop"]), budget=800)
    assert "second approver" in brief.text and "Paragraph" not in brief.text
    assert shop.told("ledger signing") == ""


def test_a_cards_story_shows_the_source_that_it_cites(bench, alice, shop):
    write = Write(body="On upload.", fields={"sources": ["shop:docs/adr/1.md"]})
    bench.metas.write(bench.metas.address("card", "shop/thumbnails"), write, create=True, by=alice)
    assert "gallery opens" in bench.stories.why("shop/thumbnails", by=alice).sources[0].text
