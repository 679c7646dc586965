"""This package checks a work's change, and then merges it or publishes it as a pull request."""
