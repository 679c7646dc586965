"""Looking after live agents: informing them, watching them, and typing for others."""
