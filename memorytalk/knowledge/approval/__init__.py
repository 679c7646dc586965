"""Approval decides which changes to the metas need a person's review.

What an agent writes is marked as unreviewed, and its change to something settled becomes a proposal.
"""
