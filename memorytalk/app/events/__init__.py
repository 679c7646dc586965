"""This package produces the stream of changes that the web page and other listeners follow."""
