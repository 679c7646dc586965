"""What an agent is told, the receipts for it, and the corrections that it is owed."""
