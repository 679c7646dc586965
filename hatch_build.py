"""Puts the web page in the wheel. All else works without it, so a failure here never fails the install."""

import subprocess
import sys
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class PageHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if subprocess.run([sys.executable, Path(self.root, "scripts/build_page.py")]).returncode == 0:
            build_data["artifacts"].append("/memorytalk/server/page/")  # Git ignores it, so hatch would too.
        else:
            self.app.display_warning("The web page was not built. memory.talk is installed without it.")
