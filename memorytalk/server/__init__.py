"""The process. Its HTTP routes and MCP tools parse, call `app`, and print."""
