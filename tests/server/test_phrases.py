"""Whatever the server may say on the page has its Chinese, and a next step that the page offers."""

import ast
import json
import re
from copy import deepcopy

from memorytalk import errors
from memorytalk.base.phrases import Phrase
from tests.support import ROOT

# What these refuse is read at a command line, or by an agent.
OFF_THE_PAGE = re.compile(
    r"(cli|client|laptop|agents|llm|errors|server/(mcp|process|http/(omp|laptops|terminal))|users/stores"
    r"|app/(backup|import|laptops|stores|report|handoff|driving/(hooks|registry))|base/(home|settings|sql)|works/trace"
    r"|knowledge/(capture|recall/embedding|metas/(sync|hand_edits)|memories/(exchange|distilling))"
    r"|worklets/machines/ssh)"
)
REFUSALS = {name for name, kind in vars(errors).items() if isinstance(kind, type) and issubclass(kind, Exception)}
# The argument of each that is made into a phrase.
TAKE_A_WORD = {"checked": 1, "checked_line": 1, "resolve_id": 2, "bad_path": 1, "Phrase": 0}
CATALOGUE = {
    code: entry
    for file in (ROOT / "frontend/src/api/phrases").glob("*.json")
    for code, entry in json.loads(file.read_text()).items()
}
CALLS = [
    (f"{file}:{node.lineno}", node)
    for file in sorted((ROOT / "memorytalk").rglob("*.py"))
    if not OFF_THE_PAGE.match(str(file.relative_to(ROOT / "memorytalk")))
    for node in ast.walk(ast.parse(file.read_text()))
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.args
]


def codes_in(call):
    place = 0 if call.func.id in REFUSALS | {"SetUpFailed"} else TAKE_A_WORD.get(call.func.id, len(call.args))
    given = call.args[place : place + 1]
    choices = [each for one in given for each in ([one.body, one.orelse] if isinstance(one, ast.IfExp) else [one])]
    assert not any(isinstance(each, ast.JoinedStr) for each in choices), f"Make a Phrase of {ast.unparse(call)}"
    return [each.value for each in choices if isinstance(each, ast.Constant) and re.search("[a-z]{2}", each.value)]


def test_every_phrase_has_chinese_with_all_of_its_arguments():
    assert {code: place for place, call in CALLS for code in codes_in(call) if code not in CATALOGUE} == {}
    for code, (chinese, *_) in CATALOGUE.items():
        assert re.search("[一-鿿]", chinese) or not re.search("[a-z]{2}", code), code
        assert set(map(int, re.findall(r"\{(\d)\}", chinese))) == set(range(code.count("{"))), code


def test_no_phrase_is_left_over():
    used = {code for _, call in CALLS for code in codes_in(call)}
    assert [code for code in CATALOGUE if code not in used and code.endswith(".")] == []


def test_a_hint_for_the_command_line_gives_way_to_a_step_on_the_page():
    for call in (call for _, call in CALLS if call.func.id in REFUSALS):
        if any(
            word.arg == "hint" and re.search(r"memory\.talk |`meta | --\w", ast.unparse(word)) for word in call.keywords
        ):
            first = call.args[0]
            for code in codes_in(
                first if isinstance(first, ast.Call) and ast.unparse(first.func) == "Phrase" else call
            ):
                assert len(CATALOGUE[code]) == 3, f"{code!r} needs a step in English too"


def test_a_phrase_is_its_english_and_keeps_braces_as_text():
    phrase = deepcopy(Phrase("There is no {} {!r}.", Phrase("work"), "{0}\ud800"))
    assert phrase == "There is no work '{0}\\ud800'."
    assert phrase.wording["arguments"] == [{"code": "work", "arguments": []}, "{0}?"]
