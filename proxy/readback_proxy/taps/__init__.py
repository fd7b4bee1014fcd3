"""How Readback sees an agent's conversation (model traffic, MCP and transcripts), and how it intercepts HTTPS."""
