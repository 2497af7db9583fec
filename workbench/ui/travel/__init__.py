"""What tells the past from the present, and ties the debugger's panels together."""
