"""What a webhook receives, and who has one."""

from dataclasses import replace
from urllib.parse import parse_qs, urlsplit

import pytest

from memorytalk.app.notifications import endpoints
from memorytalk.app.notifications.send import post_for, service_for
from memorytalk.base.actor import SYSTEM
from memorytalk.errors import Invalid, NotFound, PlatformFailure
from memorytalk.knowledge.metas.paths import Address
from memorytalk.knowledge.metas.store import Write
from tests.support import wait_until
from tests.support.confidential import CARD, KEY, PRIVATE, add_card, tell_private_memory
from tests.support.webhook import Webhook

TEST = "memory.talk\nThis is a test. Notifications reach you here."


@pytest.fixture
def hook(monkeypatch):
    monkeypatch.setattr(endpoints, "_BATCH_SECONDS", 0)
    with Webhook() as made:
        yield made
        made.shutdown()


def next_message(bench, hook):
    bench.endpoints.catch_up()
    return wait_until(lambda: hook.messages).pop()


def test_the_address_is_used_as_it_was_pasted(bench, alice, hook):
    path = "/hooks/a%2Fb/?token=s3cret%2B%3D&format=x&sig=a+b&-x"
    bench.endpoints.test(bench.endpoints.add(hook.origin + path, ["finished"], by=alice).id, by=alice)
    assert [(sent, body["title"]) for sent, body in hook.requests] == [(path, "memory.talk")]


@pytest.mark.slow
@pytest.mark.parametrize("url", ["https://", "http://[oops/x", "http://127.0.0.1:port/x", "dingtalk://"])
def test_an_unusable_address_is_refused_at_once(bench, alice, url):
    with pytest.raises(Invalid):
        bench.endpoints.add(url, ["finished"], by=alice)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("path", "body", "code", "cause"),
    [
        ("/open-apis/bot/v2/hook/s3cret-1", {"msg_type": "text", "content": {"text": TEST}}, "code", "msg"),
        ("/robot/send?access_token=s3cret-1", {"msgtype": "text", "text": {"content": TEST}}, "errcode", "errmsg"),
        ("/cgi-bin/webhook/send?key=s3cret-1", {"msgtype": "text", "text": {"content": TEST}}, "errcode", "errmsg"),
    ],
    ids=["feishu", "dingtalk", "wecom"],
)
def test_a_chat_gets_its_own_format_and_its_refusal_is_a_failure(bench, alice, hook, path, body, code, cause):
    endpoint = bench.endpoints.add(hook.origin + path, ["finished"], by=alice).id
    hook.answer = {code: 310000, cause: "keywords not in content for s3cret-1"}
    with pytest.raises(PlatformFailure, match="refused it: 310000 keywords not in content for …"):
        bench.endpoints.test(endpoint, by=alice)
    hook.answer = {code: 0, cause: "ok"}
    assert bench.endpoints.test(endpoint, by=alice).failure is None
    assert hook.requests == [(path, body)] * 2


def test_apprises_url_for_dingtalk_is_signed_and_has_its_answer_read():
    post = post_for(url := "dingtalk://SECabc@token123/13800000000", "Hello", service_for(url))
    query = parse_qs(urlsplit(post.url).query)
    assert (query["access_token"], len(query["sign"][0]), "timestamp" in query) == (["token123"], 44, True)
    assert (post.body["at"], post.error_fields) == ({"atMobiles": ["13800000000"]}, ("errcode",))


def test_a_discord_address_keeps_its_thread():
    assert service_for(f"https://discord.com/api/webhooks/{'1' * 18}/{'t' * 64}?thread_id=42").thread_id == "42"


@pytest.mark.slow
def test_mentions_and_links_in_a_goal_stay_text(bench, alice, hook):
    bench.endpoints.add(hook.url, ["finished"], by=alice)
    work = bench.works.create('请@everyone <at user_id="all">x</at> <!channel> [a](b)', by=alice).id
    bench.works.update(work, outcome="done", by=alice)
    message = next_message(bench, hook)
    assert [markup for markup in ("@everyone", "<", "](") if markup in message] == []
    assert "请@everyone ＜at" in message.replace("\N{ZERO WIDTH SPACE}", "")


@pytest.mark.slow
@pytest.mark.parametrize("text", [KEY, PRIVATE, CARD])
def test_a_goal_is_masked_before_it_is_cut(bench, alice, shop, hook, text):
    bench.endpoints.add(hook.url, ["finished"], by=alice)
    add_card(shop)
    tell_private_memory(shop, work := shop.work(goal=f"{'Soup ' * 16}{text}"))
    shop.finish(work)
    assert "Soup [masked]" in next_message(bench, hook)


@pytest.mark.slow
def test_a_disabled_person_hears_nothing_and_admin_sees_and_removes_their_endpoint(bench, alice, hook):
    admin, bob = bench.accounts.owner("admin"), bench.accounts.owner(bench.accounts.add("bob", by=SYSTEM).name)
    bobs = bench.endpoints.add(f"{hook.origin}/bob", ["review"], by=bob).id
    bench.endpoints.add(f"{hook.origin}/alice", ["review"], by=alice)
    bench.accounts.update("bob", disabled=True, by=admin)
    agent = replace(alice, through_agent=True)
    bench.metas.write(Address("card", "Layoffs"), Write(body="In May."), create=True, by=agent)
    assert "Layoffs" in next_message(bench, hook)
    bench.endpoints.test(bench.endpoints.of(alice)[0].id, by=alice)  # By now, bob's would have arrived too.
    assert {path for path, _ in hook.requests} == {"/alice"}

    seen = [(each.user, each.mine, each.disabled) for each in bench.endpoints.of(admin)]
    assert seen == [("bob", False, True), ("alice", False, False)]
    for action, by in ((bench.endpoints.remove, alice), (bench.endpoints.test, admin)):
        with pytest.raises(NotFound):
            action(bobs, by=by)
    bench.endpoints.remove(bobs, by=admin)
    assert [each.user for each in bench.endpoints.of(admin)] == ["alice"]
