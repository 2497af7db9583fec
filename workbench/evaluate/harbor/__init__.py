"""Both ends of a Harbor job that need no Harbor."""
