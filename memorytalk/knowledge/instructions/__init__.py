"""Store what a person told one agent, in their own words, so that later agents follow it too."""
