"""This package stores what the team knows, and chooses which of it to give to an agent."""
