"""This package is the server's side of `import`. It stores what the CLI has read from other tools."""
