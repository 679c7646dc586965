"""Store works, which are the team's tasks, with their columns, inboxes, projects and trace."""
