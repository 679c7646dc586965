"""This package produces the stream of changes that the page and other listeners follow."""
