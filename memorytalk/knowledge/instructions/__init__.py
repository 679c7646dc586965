"""Instructions: what a person told one agent, kept in their own words so that it holds for the next."""
