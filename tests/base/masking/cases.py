"""The labelled lines beside this file."""

import re
from pathlib import Path


def _lines(name):
    lines = Path(__file__).with_name(name).read_text(encoding="utf-8").splitlines()
    return [line.replace("⏎", "\n") for line in lines if not line.startswith("# ")]


SECRETS = [(re.sub("[«»]", "", line), re.findall("«(.*)»", line)[0]) for line in _lines("secrets.txt")]
HARMLESS = _lines("harmless.txt")
