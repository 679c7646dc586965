"""Each agent's real editing tools leave rounds from which its lines are traced."""

from memorytalk.base.history.commits import offline
from memorytalk.base.history.written import read_written
from tests.support import git

OLD, NEW, CREATED = "rate = flat(20)", "rate = by_region(order)", "def refund(order): return order.total"
BY_HAND, PROMPT, CARD = "currency = home_currency()", "zeppelin: tax by region", "Amounts are whole cents."


def test_its_lines_are_traced_to_its_prompt(lab, agent):
    (tax := lab.repository / "tax.py").write_text(f"{BY_HAND}\n{OLD}\n")
    refund, content = lab.repository / "refund.py", f"import os\n{CREATED}\npath: str = 'refunds'\n"
    change, file = {"old_string": OLD, "new_string": NEW}, {"file_path": str(tax)}
    creation = {"file_path": str(refund), "content": content}
    added = "".join(f"+{line}\n" for line in content.splitlines())
    patch = f"*** Update File: tax.py\n@@\n {BY_HAND}\n-{OLD}\n+{NEW}\n*** Add File: refund.py\n{added}"
    calls = {
        "claude": [("Read", file), ("Edit", file | change), ("Write", creation)],
        "kimi": [
            ("Read", {"path": "tax.py"}),
            ("Edit", {"path": "tax.py"} | change),
            ("Write", {"path": "refund.py", "content": content}),
        ],
        "gemini": [("replace", file | change | {"instruction": "Change it"}), ("write_file", creation)],
        "qwen": [("read_file", file), ("None_edit", file | change), ("write_file", creation)],
        "copilot": [
            ("None_edit", {"path": str(tax), "old_str": OLD, "new_str": NEW}),
            ("None_create", {"path": str(refund), "file_text": content}),
        ],
        "opencode": [
            ("None_read", {"filePath": str(tax)}),
            ("None_edit", {"filePath": str(tax), "oldString": OLD, "newString": NEW}),
            ("None_write", {"content": content, "filePath": str(refund)}),
        ],
        "codex": [("apply_patch", f"*** Begin Patch\n{patch}*** End Patch")],
    }[agent]
    lab.api.metas.write("card", "shop/money", body=CARD, fields={"pinned": True})
    lab.model.rules = {"zeppelin": [*({"tool": name, "input": given} for name, given in calls), {"text": "Done."}]}
    seat = lab.open(agent)
    seat.send(PROMPT)
    seat.approve_until("Done.")
    assert NEW in tax.read_text() and refund.read_text() == content, seat.rounds()
    git(lab.repository, "add", ".")
    git(lab.repository, "commit", "-m", "Tax by region")

    lab.instance.cli("server", "stop")
    with lab.instance.workbench() as bench:

        def origins(name, line):
            written = read_written(offline(lab.repository), "HEAD", {name: [line]})
            return bench.origins.of("shop", written, by=bench.accounts.owner("alice"))

        for name, line in (("tax.py", NEW), ("refund.py", CREATED)):
            [origin] = origins(name, line)
            assert (origin.work, origin.edit.agent, origin.edit.prompt.text) == (seat.work, agent, PROMPT)
            assert "shop/money" in [told.ref for told in origin.edit.told]
        assert origins("tax.py", BY_HAND) == []
