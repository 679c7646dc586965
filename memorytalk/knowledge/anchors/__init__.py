"""An anchor ties a card to a file or folder of a project, so that the card becomes stale when that changes."""
