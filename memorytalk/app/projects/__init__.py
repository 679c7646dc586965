"""The actions on a project: managing its sources, taking in what laptops send, and renaming it."""
