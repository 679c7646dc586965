"""Answers to "why?" about a card, about lines of code, and about a commit."""
