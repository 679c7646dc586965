"""Build every part of the product and connect them. `app/jobs.py` lists what they do in the background.

A part is an object that does one job, such as `Works` or `Search`. Its constructor is passed the other parts that it
needs. `Workbench.__init__` lists the steps that build them, and each module of this package has one group of steps.

Each module's class extends the class of the module before it. A step can therefore use the parts that earlier modules
build, and `mypy` reports any step that uses a part from a later module.
"""

from typing import Self

from memorytalk.app.privacy.conversation_upgrade import upgrade_conversations
from memorytalk.app.wiring.upkeep import UpkeepParts
from memorytalk.base.settings import Settings
from memorytalk.knowledge.recall.embedding import Embedder


class Workbench(UpkeepParts):
    """A workbench has one instance of every part of the product, all working on one home (its data folder).

    Open it only while holding the home's lock.
    """

    def __init__(self, settings: Settings, url: str, embedder: Embedder | None = None) -> None:
        # storage.py
        self._open_storage(settings, url, embedder)

        # works.py
        self._build_works()
        self._build_worklets()

        # knowledge.py
        self._build_metas()
        self._build_memories()
        self._build_main_index()
        self._build_search()

        # briefing.py
        self._build_corrections()
        self._build_learner()
        self._build_briefs()
        self._build_capture()

        # agent_control.py
        self._build_hooks()
        self._build_agent_control()

        # actions.py
        self._build_delivery()
        self._build_work_actions()
        self._build_knowledge_actions()
        self._build_project_actions()

        # queries.py
        self._build_lookups()
        self._build_reports()

        # upkeep.py
        self._build_maintenance()
        self._build_events()

        self._recover()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()
        self.metas.checkout.refresh_git_index()

    def _recover(self) -> None:
        """Upgrade old records, and catch up on what happened while no server was running."""
        upgrade_conversations(self._works_db, self._trace_db, self.index.discard, self.learner.start_again)
        self.works.spans.mend()
        self.registry.replay_missed()
        # Record which worklets (agents and shells) have exited, before any transcript is read. Someone may have resumed
        # an exited agent's conversation in their own terminal, which appends to the same transcript. Those messages are
        # private, but would be stored in the team's work if the worklet still counted as running.
        self.worklets.notice_exits()
