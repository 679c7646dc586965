"""What the team knows, and how it reaches an agent."""
