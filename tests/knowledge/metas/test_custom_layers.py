import json
import re

import pytest

from memorytalk.errors import BadPath, Conflict, Exists, Invalid
from memorytalk.knowledge.metas import layer_file
from memorytalk.server.http.app import create_app
from tests.knowledge.metas.desk import Desk, assert_sound
from tests.support import ROOT, git

INCIDENT = r"""layer: incident
description: Something that broke in production
recall: true                      # offered to agents like a card
object:
  name: Headline
  under: ops(/.*)?
files:
  - pattern: ^readme\.md$
    label: Report
    required: true
    template: "## Impact\n"
    format:
      body: markdown
      fields:
        severity: {type: enum, values: [low, high], required: true}
        began: {type: date}
        lessons: {type: list, item: {type: ref, layer: card}}
  - pattern: ^updates/(?P<name>[^/]+)\.md$
    name: Time
    format: {body: text}
"""
STRICTER = INCIDENT.replace("[low, high]", "[high]")


def test_a_custom_layer_checks_its_objects(desk):
    desk.add_layer(INCIDENT)
    made = desk.write("incident", "ops/outage", severity="High", began="3 Feb 2031")
    assert (made.fields, made.body) == ({"severity": "high", "began": "2031-02-03"}, "## Impact")
    assert "updates/10:00.md" in desk.put("incident", made.path, files={"updates/10:00.md": "Up"}, create=False).files
    with desk.refused(BadPath, "shop"):
        desk.write("incident", "shop/outage", severity="low")
    with desk.refused(Invalid, "'severity' is required"):
        desk.write("incident", "ops/other")
    with desk.refused(Invalid, "2031-01-02 or 2031-02-01"):
        desk.edit("incident", made.path, began="01/02/2031")
    assert_sound(desk.folder)


@pytest.mark.parametrize(
    ("name", "given", "typed"),
    [
        ("incident", {"severity": "low", "minutes": "12.5"}, {"severity": "low", "minutes": 12.5}),
        ("runbook", {"when": "1.10", "checks": '{"command": 1}'}, {"when": "1.10", "checks": [{"command": "1"}]}),
    ],
)
def test_an_example_dropped_into_the_folder_works_without_a_restart(desk, instance, name, given, typed):
    (instance.home / "layers").mkdir(exist_ok=True)
    (instance.home / f"layers/{name}.yaml").write_bytes((ROOT / f"layers/examples/{name}.yaml").read_bytes())
    assert desk.write(name, "ops/first", "Zeppelin.", **given).fields == typed
    assert desk.found("zeppelin") == ["ops/first"]


def test_a_clone_describes_its_layers(desk, tmp_path):
    desk.add_layer(INCIDENT)
    git(tmp_path, "clone", desk.folder, "clone")
    config = json.loads((tmp_path / "clone/metas.json").read_text())
    assert config["layers"][-1] == {"name": "incident", "builtin": False}
    assert (tmp_path / "clone/.layers/incident.yaml").read_text() == INCIDENT


@pytest.mark.parametrize(
    ("text", "cause"),
    [("layer: [", "bad YAML"), (None, "missing"), (STRICTER, "does not fit")],
    ids=["broken", "deleted", "stricter"],
)
def test_a_layer_whose_file_went_bad_is_read_only_until_mended(instance, text, cause):
    file = instance.home / "layers/incident.yaml"
    with instance.workbench() as bench:
        Desk(bench).add_layer(INCIDENT)
        Desk(bench).write("incident", "ops/outage", severity="low")
    file.unlink() if text is None else file.write_text(text)
    with instance.workbench() as bench:
        desk = Desk(bench)
        assert desk.read("incident", "ops/outage").fields == {"severity": "low"}
        with desk.refused(Conflict, f"read-only.*{cause}"):
            desk.remove("incident", "ops/outage")
        desk.write("card", "fact")
        assert desk.problems() == [("layer", "")]
        file.write_text(INCIDENT)
        assert desk.edit("incident", "ops/outage", severity="high").fields == {"severity": "high"}


def test_a_layer_is_changed_once_its_objects_fit(desk):
    desk.add_layer(INCIDENT)
    desk.write("incident", "ops/outage", severity="low")
    with desk.refused(Invalid, "ops/outage"):
        desk.add_layer(STRICTER)
    desk.edit("incident", "ops/outage", severity="high")
    desk.add_layer(STRICTER)
    with desk.refused(Invalid, "one of high"):
        desk.edit("incident", "ops/outage", severity="low")


def test_a_pattern_that_backtracks_without_end_makes_its_layer_read_only(desk):
    desk.add_layer(INCIDENT.replace("ops(/.*)?", "(a|aa)+"))
    with desk.refused(Invalid, "too long"):
        desk.write("incident", "a" * 80 + "!/outage", severity="low")
    assert [layer.name for layer in desk.metas.layers.describe() if layer.read_only] == ["incident"]
    desk.add_layer(INCIDENT)
    assert desk.write("incident", "ops/outage", severity="low").path == "ops/outage"


def test_such_a_pattern_in_a_layers_file_does_not_hold_up_the_start(instance):
    path = "a" * 80 + "!/outage"
    with instance.workbench() as bench:
        Desk(bench).add_layer(INCIDENT.replace("ops(/.*)?", ".*"))
        Desk(bench).write("incident", path, severity="low")
    (instance.home / "layers/incident.yaml").write_text(INCIDENT.replace("ops(/.*)?", "(a|aa)+"))
    with instance.workbench() as bench:
        desk = Desk(bench)
        assert desk.read("incident", path).fields == {"severity": "low"}
        with desk.refused(Conflict, "read-only.*too long"):
            desk.remove("incident", path)


def test_a_bad_definition_is_refused_with_its_cause(desk):
    for old, new, cause in [
        ("type: date", "type: day", "day"),
        *(("layer: incident", f"layer: {name}", "cannot name") for name in ("tree", "decide")),
        ("recall:", "recal:", "recal"),
        *(("ops(/.*)?", pattern, "not usable") for pattern in ("(", "(?a)(?u)x", "(?V0)(?V1)x", "(a{999}){999}")),
    ]:
        with desk.refused(Invalid, cause):
            desk.add_layer(INCIDENT.replace(old, new))
    with desk.refused(Exists, "built-in"):
        desk.add_layer(INCIDENT.replace("layer: incident", "layer: card"))


def test_a_stored_layer_still_opens_after_its_name_has_been_reserved(instance, monkeypatch):
    with monkeypatch.context() as earlier_version:
        earlier_version.setattr(layer_file, "_RESERVED_LATER", set())
        with instance.workbench() as bench:
            Desk(bench).add_layer(INCIDENT.replace("layer: incident", "layer: decide"))
            Desk(bench).write("decide", "ops/outage", severity="low")
    with instance.workbench() as bench:
        desk = Desk(bench)
        assert desk.read("decide", "ops/outage").fields == {"severity": "low"}
        desk.add_layer(INCIDENT.replace("layer: incident", "layer: decide").replace("[low, high]", "[low, fatal]"))
        assert desk.edit("decide", "ops/outage", severity="fatal").fields == {"severity": "fatal"}
        assert desk.problems() == []


def test_a_new_layer_may_not_take_over_existing_paths(desk):
    desk.origin("old.INCIDENT")
    with desk.refused(Exists, r"old\.INCIDENT"):
        desk.add_layer(INCIDENT)


def test_a_pattern_with_a_wildcard_is_not_taken_for_a_files_name(desk):
    desk.add_layer("layer: log\nfiles:\n  - {pattern: '^.*\\.txt$', required: true}\n  - {pattern: '^main\\.md$'}")
    made = desk.put("log", "day", body="Main.", files={"a.txt": "A", "b.txt": "B"})
    assert (made.main_file, sorted(made.files)) == ("main.md", ["a.txt", "b.txt", "main.md"])


def test_a_new_layer_cannot_take_the_name_of_a_route(desk, bench):
    paths = [getattr(route, "path", "") for route in create_app(bench, "127.0.0.1").routes]
    names = {found[1] for path in paths if (found := re.match(r"/api/metas/([^/{]+)", path))}
    assert {"decide", "sync"} <= names
    for name in sorted(names):
        with desk.refused(Invalid, f"'{name}' cannot name a layer"):
            desk.add_layer(INCIDENT.replace("incident", name))
    (bench.settings.home.path / "layers").mkdir(exist_ok=True)
    (bench.settings.home.path / "layers/decide.yaml").write_text(INCIDENT.replace("incident", "decide"))
    assert "cannot name a layer" in bench.metas.layers.describe()[-1].problem
