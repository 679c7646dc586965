"""Whatever the server may say on the page has its Chinese, and a next step that the page offers."""

import ast
import json
import pickle
import re
from collections import Counter, defaultdict
from copy import deepcopy
from string import Formatter
from typing import get_args

import pytest

from memorytalk import errors
from memorytalk.base.phrases import Phrase, as_phrase, joined, term
from memorytalk.base.values.delivery import PullState
from memorytalk.base.values.works import Outcome, WorkStatus
from memorytalk.knowledge.metas.subjects import VERBS, subject_phrase
from tests.support import ROOT

# These modules may refuse in plain English, because only a command line or an agent shows their errors.
OFF_THE_PAGE = re.compile(
    r"(cli|client|laptop|agents|errors|server/(mcp|process|http/(omp|laptops|terminal))|users/stores"
    r"|app/(backup|import_5_2|imports/records|projects/laptops|home/stores|reports/period)"
    r"|app/(agent_control/(handoff|hooks|registry)|works/delegation)|base/(home|settings|sql)|works/trace"
    r"|knowledge/(capture|recall/embedding|metas/(sync|hand_edits)|memories/(exchange|distiller))"
    r"|worklets/machines/ssh)"
)
REFUSALS = {name for name, kind in vars(errors).items() if isinstance(kind, type) and issubclass(kind, Exception)}
REFUSALS.add("SetUpFailed")
# The words of each group that is given to `term`.
TERMS = {
    "status": get_args(WorkStatus),
    "outcome": get_args(Outcome),
    "pull_request": get_args(PullState),
    "layer_name": ("origin", "issue", "card"),
    "verb": VERBS,
    # The fields that a form of the page can get wrong. Any other field is shown by its own name.
    "field": (
        *("anchors", "body", "card", "claim", "content", "directory", "exclude", "expires_at", "forbid", "issue"),
        *("links", "paths", "project", "rank", "sources", "superseded_by", "tags", "target", "to", "ttl", "type"),
        *("url", "verdict"),
    ),
}
ENTRIES = [
    entry
    for file in (ROOT / "frontend/src/api/phrases").glob("*.json")
    for entry in json.loads(file.read_text()).items()
]
CATALOGUE = dict(ENTRIES)
ALL_CALLS = [
    (f"{file.relative_to(ROOT / 'memorytalk')}:{node.lineno}", node)
    for file in sorted((ROOT / "memorytalk").rglob("*.py"))
    if file != ROOT / "memorytalk/base/phrases.py"
    for node in ast.walk(ast.parse(file.read_text()))
    if isinstance(node, ast.Call) and node.args
]
CALLS = [(place, call) for place, call in ALL_CALLS if isinstance(call.func, ast.Name)]
METHOD_CALLS = [(place, call) for place, call in ALL_CALLS if isinstance(call.func, ast.Attribute)]


def calls_of(*names):
    return [(place, call) for place, call in CALLS if call.func.id in names]


def alternatives(node):
    """Return each branch of a conditional expression, or else the expression itself."""
    return [*alternatives(node.body), *alternatives(node.orelse)] if isinstance(node, ast.IfExp) else [node]


def count_fields(template):
    return sum(name is not None for _, name, _, _ in Formatter().parse(template))


def templates_by_id():
    templates = defaultdict(set)
    for place, call in calls_of("Phrase"):
        literals = [each.value for each in call.args[:2] if isinstance(each, ast.Constant) and each.value]
        assert len(literals) == 2, f"{place}: write out the phrase's id and its template."
        templates[literals[0]].add(literals[1])
    for _, call in calls_of("term"):
        group = call.args[0].value
        templates.update({f"{group}.{word}": {word} for word in TERMS[group]})
    return templates


def test_a_refusal_on_the_page_is_a_phrase():
    plain = [
        place
        for place, call in calls_of(*REFUSALS)
        if not OFF_THE_PAGE.match(place)
        and any(isinstance(each, ast.Constant | ast.JoinedStr) for each in alternatives(call.args[0]))
    ]
    assert plain == []


def test_an_alert_or_a_warning_is_a_phrase():
    plain = [
        place
        for place, call in METHOD_CALLS
        if call.func.attr in ("alert", "warn") and isinstance(call.args[-1], ast.Constant | ast.JoinedStr)
    ]
    assert plain == []


def in_chinese(text):
    """Translate a text as the page does."""
    wording = text.wording if isinstance(text, Phrase) else text
    if isinstance(wording, str):
        return wording
    template = CATALOGUE.get(wording["id"], {}).get("chinese", wording["code"])
    return template.format(*map(in_chinese, wording["arguments"]))


@pytest.mark.parametrize(
    ("subject", "chinese"),
    [
        ("[origin] manage shop", "原文 · 指定负责的工作：shop"),
        ("[origin] import 3 files", "原文 · 导入：3 个文件"),
        ("[card] write 3 files", "卡片 · 写入：3 files"),
        ("[card] revert edit a {0}", "卡片 · 撤销：编辑：a {0}"),
        ("[origin] add layer incident", "原文 · 添加：层 incident"),
        ("[origin] sync", "[原文] 同步"),
        ("[card] fix a typo", "[card] fix a typo"),
    ],
)
def test_a_commits_subject_is_translated_unless_a_person_wrote_it(subject, chinese):
    assert (subject_phrase(subject), in_chinese(subject_phrase(subject))) == (subject, chinese)


def test_a_phrase_survives_the_pipe_from_a_child_process():
    error = pickle.loads(pickle.dumps(errors.Invalid(Phrase("index.preparing", "preparing {}", "a {b}"))))
    assert in_chinese(error.message) == "正在准备 a {b}"


def test_a_template_with_no_id_has_no_words():
    templates = [call.args[0].value for _, call in calls_of("combined", "joined")]
    assert [template for template in templates if re.search(r"\w", template)] == []


def test_every_phrase_has_chinese():
    assert sorted(templates_by_id().keys() - CATALOGUE.keys()) == []
    has_words = {id for id, templates in templates_by_id().items() if re.search("[a-z]{2}", min(templates))}
    assert [id for id in has_words if not re.search("[一-鿿]", CATALOGUE[id]["chinese"])] == []


def test_every_entry_is_used_and_is_there_once():
    assert sorted(CATALOGUE.keys() - templates_by_id().keys()) == []
    assert [id for id, count in Counter(id for id, _ in ENTRIES).items() if count > 1] == []


def test_an_id_has_one_english_text():
    assert {id: templates for id, templates in templates_by_id().items() if len(templates) > 1} == {}


def test_the_english_and_the_chinese_use_every_argument():
    for place, call in calls_of("Phrase"):
        id, template, *arguments = call.args
        count = count_fields(template.value)
        assert len(arguments) == count or any(isinstance(each, ast.Starred) for each in arguments), place
        assert set(map(int, re.findall(r"\{(\d)\}", CATALOGUE[id.value]["chinese"]))) == set(range(count)), place


def test_a_hint_for_the_command_line_gives_way_to_a_step_on_the_page():
    for place, call in calls_of(*REFUSALS):
        hint = "".join(ast.unparse(each) for each in call.keywords if each.arg == "hint")
        if re.search(r"memory\.talk |`meta | --\w", hint) and not OFF_THE_PAGE.match(place):
            for message in alternatives(call.args[0]):
                if isinstance(message, ast.Call) and ast.unparse(message.func) == "Phrase":
                    assert {"chineseStep", "englishStep"} <= CATALOGUE[message.args[0].value].keys(), place


def test_a_step_on_the_page_is_a_sentence_in_its_own_language():
    assert [id for id, entry in ENTRIES if not re.fullmatch(r"(.*[一-鿿].*。)?", entry.get("chineseStep", ""))] == []
    assert [id for id, entry in ENTRIES if not re.fullmatch(r"([A-Z][^一-鿿]*\.)?", entry.get("englishStep", ""))] == []


def test_the_page_tests_only_for_ids_that_exist():
    sources = "".join(file.read_text() for file in (ROOT / "frontend/src").rglob("*.ts*"))
    ids = set(re.findall(r'phrase\.id === "(.*?)"', sources))
    assert ids and ids <= CATALOGUE.keys()


def test_a_phrase_is_its_english_and_keeps_braces_as_text():
    phrase = deepcopy(Phrase("id.not_found", "There is no {} {!r}.", Phrase("noun.work", "work"), "{0}\ud800"))
    assert phrase == "There is no work '{0}\\ud800'."
    assert phrase.wording == {
        "id": "id.not_found",
        "code": "There is no {} {!r}.",
        "arguments": [{"id": "noun.work", "code": "work", "arguments": []}, "{0}?"],
    }


def test_plain_text_is_never_translated():
    done = {"id": "outcome.done", "code": "done", "arguments": []}
    assert joined(": ", [term("outcome", "done"), "done"]).wording["arguments"] == [done, "done"]
    assert as_phrase("done {}").wording == {"id": None, "code": "done {}", "arguments": []}


def test_an_error_carries_its_id_and_its_english_template(server):
    with server.http() as http:
        known, foreign = http.get("/api/works").json(), http.put("/api/system/health").json()
    assert known["phrase"] == {"id": "request.token_missing", "code": "This needs a token.", "arguments": []}
    assert foreign["phrase"] == {"id": None, "code": foreign["message"], "arguments": []}
