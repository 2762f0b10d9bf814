//! Memcourt's hooks and MCP server.
