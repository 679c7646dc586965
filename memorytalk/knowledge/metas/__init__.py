"""What the team keeps: origin files, issues, cards and custom layers, in one layered git repository."""
