"""This package has the actions that people and agents take on memories and instructions."""
