"""Open the metas' repository, working folder, layers and catalog, and recover from any crash.

The metas are the team's knowledge, stored in git. The class `Metas` adds the rules for writing to this storage. The
parts that `Metas` itself depends on, such as approval, use `Storage` directly.
"""

from pathlib import Path

from memorytalk.knowledge.index import Index
from memorytalk.knowledge.metas.catalog import Catalog
from memorytalk.knowledge.metas.checkout import Checkout
from memorytalk.knowledge.metas.layers import Layers, render_config
from memorytalk.knowledge.metas.repository import Repository


class Storage:
    def __init__(self, home: Path, index: Index, committer: tuple[str, str]) -> None:
        self.repository = Repository(home / "metas", committer, render_config())
        self.checkout = Checkout(self.repository)
        self.layers = Layers(home / "layers", self.repository, self.checkout.follow)
        self.catalog = Catalog(index, self.repository, self.layers)
        self.repository.recover(self.layers.known)
        self.checkout.follow()
        self.layers.refresh()
