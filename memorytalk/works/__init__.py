"""Works: their tree, columns, worklets, inboxes and projects."""
