"""Agent programs that speak the Agent Client Protocol: one client, and a module for each known program."""
