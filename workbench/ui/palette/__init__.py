"""The command palette, and the Help menu's dialogs."""
