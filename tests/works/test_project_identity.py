import shutil

import pytest

from memorytalk.base.remotes import network_remote
from memorytalk.knowledge.briefing.selection import Audience
from memorytalk.knowledge.metas.store import Write
from tests.support import git, make_repository


@pytest.mark.parametrize(
    "spellings",
    [
        ["git@github.com:Team/shop.git", "ssh://git@ssh.github.com:443/team/shop", "https://x:y@github.com/team/shop/"],
        ["https://org@dev.azure.com/org/My%20P/_git/shop", "git@ssh.dev.azure.com:v3/org/My%20P/shop"],
        ["https://dev.azure.com/org/_git/shop", "https://org.visualstudio.com/DefaultCollection/shop/_git/shop"],
        ["https://git.example.com/scm/team/shop.git", "ssh://git@git.example.com:7999/team/shop.git"],
    ],
)
def test_a_remote_has_one_spelling(spellings):
    assert len(set(map(network_remote, spellings))) == 1


def test_an_ssh_alias_is_looked_behind(instance, monkeypatch, program):
    (config := instance.root / "ssh.conf").write_text("Host at-work\n  HostName github.com\n")
    instance.program("ssh", f'exec {program("ssh")} -F {config} "$@"')
    monkeypatch.setenv("PATH", str(instance.bin))
    assert network_remote("at-work:team/shop.git") == "github.com/team/shop"


def test_a_project_outlasts_its_remote_and_takes_in_forks_but_not_templates(bench, tmp_path):
    shop = make_repository(tmp_path / "shop", "git@example.com:old/shop.git")

    def copy(name, **remotes):
        git(shutil.copytree(shop, tmp_path / name), "remote", "remove", "origin")
        for remote, path in remotes.items():
            git(tmp_path / name, "remote", "add", remote, f"git@example.com:{path}")
        return bench.projects.at(tmp_path / name)

    assert bench.projects.at(shop) == "shop"
    git(shop, "remote", "set-url", "origin", "git@example.com:new/store.git")
    assert bench.projects.at(shop) == copy("old", origin="old/shop") == copy("bare") == "shop"
    assert copy("fork", origin="me/mine", upstream="new/store") == "shop"
    assert (copy("made from it", origin="new/bank"), bench.projects.look_alikes("bank")) == ("bank", ["shop"])
    shutil.rmtree(shop)
    git(make_repository(shop, "git@example.com:new/mill.git"), "commit", "--amend", "-m", "Another")
    assert bench.projects.at(shop) == "mill"


@pytest.mark.parametrize("layout", [["--object-format=sha256"], []])
def test_anchors_are_watched_in_any_layout_that_git_reads(bench, alice, tmp_path, layout):
    git(tmp_path, "init", *layout, shop := tmp_path / "shop")
    git(shop, "config", "core.splitIndex", "true")

    def commit(text):
        (shop / "src").mkdir(exist_ok=True)
        (shop / "src/pay.py").write_text(text)
        git(shop, "add", ".")
        git(shop, "commit", "-m", text)
        bench.anchors.check()
        return bench.anchors.stale()

    commit("one")
    write = Write(body="Once.", fields={"anchors": "src"}, directory=shop)
    assert bench.metas.write(bench.metas.address("card", "shop/pay"), write, create=True, by=alice).warnings == []
    assert commit("two") == {"shop/pay": ["src"]}


@pytest.mark.parametrize(("way", "name"), [("rename", "store"), ("merge", "bank")])
def test_renaming_or_merging_carries_cards_and_memories(bench, alice, tmp_path, way, name):
    shop, _, _ = (bench.projects.at(make_repository(tmp_path / each)) for each in ("shop", "bank", "mill"))
    for path, fields in (("shop/ovens", {}), ("doors", {"project": "shop"})):
        bench.metas.write(
            bench.metas.address("card", path), Write(body="Quokka.", fields=fields), create=True, by=alice
        )
    bench.memory_actions.remember("A quokka bakes.", project=shop, by=alice)
    getattr(bench.project_renamer, way)("shop", name, by=alice)
    found = [
        bench.query_briefs.for_query("quokka", Audience(user="alice", projects=[each])).items for each in (name, "mill")
    ]
    assert (list(map(len, found)), bench.projects.at(tmp_path / "shop")) == ([3, 0], name)
    assert bench.projects.at(make_repository(tmp_path / "new/shop")) == "new-shop"
