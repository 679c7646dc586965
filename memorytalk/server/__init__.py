"""The server process. Its HTTP routes and MCP tools parse a request, call a use case, and format the result."""
