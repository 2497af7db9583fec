"""What each role sees and may write, and the sandbox that holds it to that."""
