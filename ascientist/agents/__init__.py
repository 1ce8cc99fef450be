"""The tools of a coding agent, and the two ways in which it is offered them: an MCP server, and jupyter-ai."""
