"""Build the briefs that agents are given, record them in receipts, and correct an agent when an item changes."""
