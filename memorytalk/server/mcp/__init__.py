"""The MCP server. Its tools call the same use cases as the HTTP routes do."""
