"""This package opens a home's databases, and detects that a home was moved or copied."""
