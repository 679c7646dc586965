"""List users together with their recent activity in works (tasks) and in the metas (the team's knowledge)."""

from dataclasses import dataclass

from memorytalk.base.clock import timestamp
from memorytalk.base.values.users import UserProfile, UserView
from memorytalk.knowledge.metas import history
from memorytalk.knowledge.metas.store import Metas
from memorytalk.users.accounts import Accounts
from memorytalk.works.trace.store import Trace
from memorytalk.works.tree import Works

_RECENT_COMMITS = 20
_RECENT_WORKS = 100


@dataclass(frozen=True)
class People:
    _accounts: Accounts
    _works: Works
    _trace: Trace
    _metas: Metas

    def profile(self, name: str) -> UserProfile:
        user = self._accounts.get(name)
        created_ids, touched_ns_by_work = self._works.created_by(user.name), self._trace.touched_by(user.name)
        commit_count, commits = history.commits_by(self._metas, user.name, limit=_RECENT_COMMITS)
        times = [timestamp(at_ns / 1e9) for at_ns in touched_ns_by_work.values()] + [commit.date for commit in commits]
        return UserProfile(
            **vars(user),
            works_created=len(created_ids),
            works_touched=len(touched_ns_by_work),
            commits=commit_count,
            active_works=self._works.viewers.viewed_by(user.name),
            last_seen=max(times, default=""),
            works_created_ids=created_ids[-_RECENT_WORKS:],
            works_touched_ids=sorted(touched_ns_by_work, key=touched_ns_by_work.__getitem__)[-_RECENT_WORKS:],
            recent_commits=commits,
        )

    def all(self) -> list[UserView]:
        """Return all users, the most recently active first."""
        profiles: list[UserView] = [self.profile(user.name) for user in self._accounts.all()]
        return sorted(profiles, key=lambda user: user.last_seen, reverse=True)
