"""What takes more than one call: starting, learning, waking the model, sending a turn and idling."""

import statistics
import tempfile
import time
import uuid
from collections.abc import Iterator
from functools import partial
from itertools import cycle, islice
from pathlib import Path

from benchmarks.everyday.homes import LARGE, MODEL, NATURAL, SMALL, Stock
from benchmarks.everyday.interfaces import Hook, prompt_event
from benchmarks.everyday.laptop import ROUND_TRIP_MS, connected_laptop
from benchmarks.everyday.report import BARE_PYTHON, Row
from benchmarks.everyday.timing import medians, timed, whole
from benchmarks.servers import Server, card_path, wait_until
from benchmarks.trial import make_repository
from memorytalk.base.git import Git

_REPEATS = 3
_COMMITS, _AGENTS = 10_000, 30
_WATCHED_SECONDS = 20
_MODEL_IDLE_SECONDS, _QUIET_SECONDS = 2, 8
_ENGLISH_CARD = "When a payment fails, retry it twice and then call the engineer on duty."
_CHINESE_PROMPT = "付款失败时应该重试几次，之后要不要通知值班工程师？"
# As an idle Claude Code: it has reported its start, and keeps a status file and a transcript.
_IDLE_AGENT = """mkdir -p ~/.claude/sessions
echo '{"status": "idle"}' > ~/.claude/sessions/$$.json
touch ~/.claude/$$.jsonl
printf '{"hook_event_name": "SessionStart", "session_id": "%s", "transcript_path": "%s"}' $$ ~/.claude/$$.jsonl | HOOK
exec cat"""


def server_start(stock: Stock) -> Iterator[Row]:
    """The clock stops when a prompt that quotes a card has been given that card."""
    with stock.running(LARGE) as home:
        hook, times = Hook.of(home), []

        def start() -> None:
            home.server.start()
            wait_until(lambda: card_path(0) in hook(str(uuid.uuid4()), prompt_event(home.cards[0])), 60)

        for _ in range(_REPEATS):
            home.server.cli("server", "stop")
            times.append(timed(start)[0])
        home.server.settle()
        (floor,), memory = medians(whole(hook.bare_python)), f"It then holds {home.server.megabytes():.0f} MB"
    name = "from `server start` until a hook is answered"
    yield Row(name, "", LARGE.name, statistics.median(times), BARE_PYTHON, floor, 88, memory)


def learning(stock: Stock) -> Iterator[Row]:
    """Git's log is far cheaper on the generated repository, whose commits each change one small file."""

    def generate(folder: Path) -> None:
        texts = cycle(stock.paragraphs)
        documents = {f"docs/{number}.md": "\n\n".join(islice(texts, 20)) for number in range(_COMMITS // 20)}
        history = [
            (10**9 + number, f"{next(texts)[:50]}\n\n{next(texts)}", {f"src/{number % 50}/{number % 997}.py": text})
            for number, text in enumerate(map(str, range(_COMMITS)))
        ]
        Git(make_repository(folder, [(10**9, "Begin", documents), *history])).run("reset", "--quiet", "--hard")

    for clone in filter(None, (stock.prepared("repositories/generated", generate), stock.clone(LARGE))):
        git = Git(clone)
        floor = statistics.median(timed(partial(git.output, "log", "--name-status"))[0] for _ in range(_REPEATS))
        with tempfile.TemporaryDirectory() as folder, (server := Server(Path(folder))).running():
            server.settle()
            taken, learned = timed(partial(server.client.sources.learn, str(clone)))
        name = f"learning {int(git.run('rev-list', '--count', 'HEAD')):,} commits ({clone.name})"
        yield Row(name, "", "empty", taken, "`git log --name-status`", floor, 10, f"{learned.documents:,} documents")


def sleeping_model(stock: Stock) -> Iterator[Row]:
    """Ask after a quiet spell, and again once the model is awake. Only the model can match this prompt to its card."""
    with stock.running(MODEL, MEMORY_TALK_EMBEDDINGS_IDLE=str(_MODEL_IDLE_SECONDS)) as home:
        home.server.client.metas.write("card", "retries", body=_ENGLISH_CARD)
        home.server.settle()
        hook, asleep, awake = Hook.of(home), [], []
        ask = partial(hook, event=prompt_event(_CHINESE_PROMPT))
        for _ in range(_REPEATS):
            first, second = hook.start_session(), hook.start_session()
            time.sleep(_QUIET_SECONDS)
            asleep.append(timed(partial(ask, first)))
            wait_until(lambda: home.server.client.search("payment").mode_used == "hybrid", 60)
            awake.append(timed(partial(ask, second)))
    assert all(_ENGLISH_CARD in answer for _, answer in awake), awake
    slow, quick = (statistics.median(taken for taken, _ in each) for each in (asleep, awake))
    remark = f"{sum(_ENGLISH_CARD in answer for _, answer in asleep)} of {_REPEATS} got the same answer"
    yield Row("the first prompt after the model has slept", "", MODEL.name, slow, "any other", quick, 10, remark)


def sending_a_turn(stock: Stock) -> Iterator[Row]:
    with stock.running(SMALL) as home, connected_laptop(home) as laptop:
        laptop.send_messages(1000)
        (taken,) = medians(lambda: laptop.send_messages(2))
    yield Row("sending a turn from a laptop", "", SMALL.name, taken, "a round trip", ROUND_TRIP_MS, 8)


def idle_agents(stock: Stock) -> Iterator[Row]:
    with stock.running(NATURAL) as home:
        server, api = home.server, home.server.client
        server.install("claude", _IDLE_AGENT.replace("HOOK", Hook.of(home).command))
        works = [api.works.create(f"Idle {number}").id for number in range(_AGENTS)]
        for work in works:
            api.worklets.attach(work, "claude://~")
        wait_until(lambda: all(api.worklets.get(work, "w1").state == "idle" for work in works), 120)
        time.sleep(_QUIET_SECONDS)
        share = server.share_of_a_core(_WATCHED_SECONDS)
    name = f"processor time each second, with {_AGENTS} idle agents"
    yield Row(name, "", NATURAL.name, share * 1000, "a whole core", 1000, 0.01, f"{share:.1%} of a core")
