"""Editing a program's own settings files, and leaving what is the user's as it was."""
