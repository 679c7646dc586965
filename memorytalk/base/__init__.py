"""Every other package builds on this one: value types, SQL, settings, text, git, and the code that runs on hosts."""
