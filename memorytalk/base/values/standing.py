"""An item's standing tells its reader how far to trust it. docs/concepts.md defines each one."""

from typing import Literal

Standing = Literal[
    "settled", "disputed", "stale", "instructed", "documented", "said", "unreviewed", "superseded", "dropped"
]
