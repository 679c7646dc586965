"""Cards that rest on files of a project, and go stale when those change."""
