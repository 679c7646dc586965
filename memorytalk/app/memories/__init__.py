"""The actions that people and agents take on memories and instructions."""
