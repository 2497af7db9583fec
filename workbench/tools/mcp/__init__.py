"""MCP servers as toolboxes. Only `connection` imports the SDK, which takes a second."""
