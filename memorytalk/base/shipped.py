"""Locate the data files that are installed with the package."""

from pathlib import Path

PACKAGE = Path(__file__).absolute().parents[1]
# This folder has the definitions of the layers (types of object) that we ship. In a wheel it is inside the package, and
# in a checkout it is beside the package.
SHIPPED_LAYERS = PACKAGE / "base/layers" if (PACKAGE / "base/layers").is_dir() else PACKAGE.parent / "layers"
