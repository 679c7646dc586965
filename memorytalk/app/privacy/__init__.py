"""This package checks what leaves the home, and erases text that should not have been stored."""
