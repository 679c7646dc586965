"""How far to trust what is recalled."""

from typing import Literal

Standing = Literal[
    "settled", "disputed", "stale", "instructed", "documented", "said", "unreviewed", "superseded", "dropped"
]
