"""A real agent, whose files the server cannot read, behind nginx with TLS."""

import subprocess
import sys
import threading

from tests.running.test_proxy import Site, make_certificate
from tests.support import git, make_repository, wait_until

FACT, RIVAL = "Payments are retried twice.", "Retry without end"


def test_it_is_briefed_corrected_and_captured_across_an_outage(lab, program, tmp_path):
    (tmp_path / "site").mkdir()
    site, laptop = Site(tmp_path / "site"), lab.instance
    make_certificate(site.folder, program("openssl"))
    laptop.cli("server", "stop")
    laptop.env |= {"MEMORY_TALK_HOME": str(lab.root / "no-server"), "SSL_CERT_FILE": str(site.folder / "fullchain.pem")}
    git(lab.repository, "remote", "add", "origin", "git@example.invalid:team/shop.git")
    hidden = f"mount -t tmpfs none {lab.root} && exec {sys.executable} -m memorytalk server start --port 0"
    subprocess.run(["unshare", "--mount", "sh", "-c", hidden], env=site.instance.env, cwd=site.folder, check=True)
    site.instance.client().users.add("alice", password="correct horse")
    api = site.instance.client(user="alice")
    api.sources.learn(str(make_repository(site.folder / "bank")))
    for card, body in (("shop/retries", FACT), ("bank/retries", "The vault is opened at dawn.")):
        api.metas.write("card", card, body=body, fields={"pinned": True})

    disputed, look = threading.Event(), {"tool": "Read", "input": {"file_path": str(lab.repository / "README")}}
    lab.model.rules = {"first quokka": [look | {"hold": disputed}, {"text": "One."}]}

    def claude(*arguments):
        return subprocess.Popen(
            ["claude", "-p", *arguments], env=laptop.env, cwd=lab.repository, stdin=subprocess.DEVNULL
        )

    def rounds():
        return sorted(hit.snippet for hit in api.search("quokka").hits if hit.kind == "round")

    with site.proxying(program("nginx"), site.port, site.instance.url):
        laptop.cli("login", "--server", f"https://127.0.0.1:{site.port}", "alice", "--password", "correct horse")
        laptop.cli("connect", "claude")
        with claude("first quokka"):
            assert FACT in wait_until(lambda: lab.model.requests, timeout=60)[0]
            api.metas.act("card", "dispute", "shop/retries", {"claim": RIVAL})
            disputed.set()
        assert RIVAL in lab.model.requests[-1] and "vault" not in "".join(lab.model.requests)
        wait_until(rounds)
    assert claude("--continue", "second quokka").wait() == 0
    assert rounds() == ["first quokka"]
    with site.proxying(program("nginx"), site.port, site.instance.url):
        assert claude("third quokka").wait() == 0
        wait_until(lambda: len(rounds()) >= 3)
    assert rounds() == ["first quokka", "second quokka", "third quokka"]
    site.instance.close()
