import pytest
from hypothesis import given
from hypothesis import strategies as st

from memorytalk.agents.reading.values import ROUND_CHARACTERS
from memorytalk.base.masking import MASK, mask
from tests.support import files_in

SECRET = "q7Zx9Lm2Vb8Rt4Wn6Kp1"
COMMIT = "3f786850e387550fdab836ed7e6dc881de23001b"
HIDING_PLACES = [
    "export SHOP_TOKEN=%s",
    "export SHOP_TOKEN='two %s words'",
    "api_key: %s",
    "api_key:\n  %s",
    "shop.api.key = %s",
    "AWS_SECRET_ACCESS_KEY=%s",
    '{"password": "a \\" %s"}',
    '{\\"apiKey\\": \\"%s\\"}',
    "密码\uff1a%s",
    "用sk-proj-0123456789abcdef.%s.tail",
    "eyJhbGciOiJIUzI1NiJ9.%s.signature",
    "mtk_%s",
    "ghp_%s",
    "\x1b[31mghp_%s\x1b[0m",
    "\x1b[1mtoken\x1b[0m: %s",
    "Authorization: Basic %s",
    "curl -H 'X-Auth: Bearer %s'",
    "psql postgres://shop:%s@db/shop",
    "login --password %s",
    "-----BEGIN OPENSSH PRIVATE KEY-----\n%s\n-----END OPENSSH PRIVATE KEY-----",
    "<private>my\n%s</private>",
]


@pytest.mark.parametrize("place", HIDING_PLACES)
def test_a_secret_goes_and_the_commit_beside_it_stays(place):
    masked = mask(f"{COMMIT} {place % SECRET} {COMMIT}")
    assert SECRET not in masked
    assert masked.count(COMMIT) == 2


@pytest.mark.parametrize(
    "text", ["max_tokens: 100", "the token is stale", "if token == other:", "primary_key=True", "http://host:80/a@b"]
)
def test_ordinary_text_is_kept(text):
    assert mask(text) == text


@pytest.mark.parametrize("opening", ["<private>", "-----BEGIN RSA PRIVATE KEY-----"])
def test_a_block_that_never_closes_is_masked_to_the_end(opening):
    assert mask(f"Here: {opening}\n{SECRET}") == f"Here: {MASK}"


@pytest.mark.slow
@pytest.mark.parametrize(
    "piece", ["token", "token_", "-", "eyJ-", "://a:", "-----BEGIN ", "a", " ", "bearer ", "token=", " -p"]
)
def test_a_long_run_of_near_misses_is_got_through(piece):
    assert mask(piece * 50_000 + f"\nmtk_{SECRET}").endswith(f"\n{MASK}")


@given(before=st.text(), after=st.text(), place=st.sampled_from(HIDING_PLACES))
def test_no_surrounding_text_uncovers_a_secret(before, after, place):
    assert SECRET not in mask(f"{before}\n{place % SECRET}\n{after}")


def test_no_secret_reaches_the_home(bench, instance, chat, caplog):
    for place in HIDING_PLACES:
        for say in (chat.ask, lambda text: chat.call(command=text), chat.result, chat.answer):
            say(f"{place % SECRET} {COMMIT}")
    chat.call(env={"api_key": SECRET})
    chat.result(f"<private>{'x' * ROUND_CHARACTERS} {SECRET}</private>")
    bench.conversations.catch_up()
    assert bench.search(COMMIT, limit=5).counts == {"round": 5}
    stored = b"".join(files_in(instance.home).values())
    assert COMMIT.encode() in stored
    assert SECRET.lower().encode() not in stored.lower() + caplog.text.lower().encode()
