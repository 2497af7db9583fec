def split(cents: int, people: int) -> list[int]:
    """Each person's share."""
    return [cents // people] * people
