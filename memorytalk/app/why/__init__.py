"""This package answers `memory.talk why` for a card, for lines of code and for a commit."""
