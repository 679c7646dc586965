"""The server's side of `import`, which stores what the CLI has read from other tools."""
