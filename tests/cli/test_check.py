import pytest

from memorytalk.errors import Unsafe
from tests.support import git, make_repository


def test_check_and_merge_find_new_matches_and_check_needs_no_server(make_instance):
    instance = make_instance().start()
    api, shop, bank = instance.client(), *(make_repository(instance.root / name) for name in ("shop", "bank"))
    for clone in (shop, bank):
        api.sources.learn(str(clone))
    fields = ["--field", "paths=billing/**", "--field", r"forbid=\bfloat\("]
    instance.cli("meta", "write", "card", "shop/money", "--body", "Amounts are cents.", *fields)
    api.metas.write("card", "bank/no ints", body="No.", fields={"forbid": "int"})
    (shop / "billing").mkdir()
    (shop / "billing/old.py").write_text("a = float(1)\n" + "pass\n" * 9)
    git(shop, "add", ".")
    git(shop, "commit", "-m", "Before the rule")

    work = api.works.create("Tax").id
    folder = instance.root / api.worklets.attach(work, f"bash://{shop}", worktree=True).cwd
    git(folder, "mv", "billing/old.py", "billing/moved.py")
    assert "Rules that hold here: 1" in instance.cli("check", cwd=folder)
    (folder / "billing/税.py").write_bytes("b = int(2)\r\nc = float(3)\r\n".encode("utf-16"))

    def found(*options):
        result = instance.run("check", *options, cwd=folder / "billing")
        return result.returncode, [
            line.partition(": ")[0] for line in result.stdout.splitlines() if "forbidden by" in line
        ]

    assert found() == (1, ["billing/税.py:2"])
    with pytest.raises(Unsafe, match=r"税\.py:2.*shop/money"):
        api.works.merge(work)
    git(folder, "add", ".")
    git(folder, "commit", "-m", "Tax")
    git(instance.root, "clone", instance.home / "metas", "metas")
    instance.cli("server", "stop")
    offline = ["--metas", str(instance.root / "metas")]
    assert (found(*offline), found(*offline, "--base", "main")) == ((0, []), (1, ["billing/税.py:2"]))
