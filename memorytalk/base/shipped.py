"""Locate the data files that are installed with the package."""

from pathlib import Path

PACKAGE = Path(__file__).absolute().parents[1]
# A wheel carries the folder inside the package; a checkout has it beside.
SHIPPED_LAYERS = PACKAGE / "base/layers" if (PACKAGE / "base/layers").is_dir() else PACKAGE.parent / "layers"
