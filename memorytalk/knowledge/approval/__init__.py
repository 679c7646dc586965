"""Approval decides which changes to the metas need a person's review.

The metas are the team's knowledge, stored in git. What a person wrote or approved there is *settled*. What an agent
writes is marked as unreviewed, and an agent's change to something settled becomes a *proposal*, which waits for review.
"""
