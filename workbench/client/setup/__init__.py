"""What runs are equipped with: settings, providers, agent programs, tools and rules."""
