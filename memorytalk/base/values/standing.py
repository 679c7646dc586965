"""How far to trust what is recalled."""

from typing import Literal

Standing = Literal["settled", "disputed", "stale", "unreviewed", "superseded", "dropped"]
