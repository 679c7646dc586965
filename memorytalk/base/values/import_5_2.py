"""This value reports the import of a home (a data folder) that memorytalk 5.2 wrote."""

from dataclasses import dataclass, field

from memorytalk.base.values.imports import SkippedRecord
from memorytalk.base.values.sync import Clash


@dataclass(frozen=True, kw_only=True)
class HomeImportReport:
    # How many of each kind of thing were new here.
    carried: dict[str, int]
    # The layers (types of object) whose own git branch had changes that the combined branch, `stack`, lacked.
    mended: list[str] = field(default_factory=list)
    clashes: list[Clash] = field(default_factory=list)
    problems: list[SkippedRecord] = field(default_factory=list)
