"""This package has the actions on a project: managing its sources, receiving laptops' uploads, and renaming it."""
