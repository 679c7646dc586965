"""Opening a home: its databases, and noticing that it was moved or copied."""
