def parse_amount(text: str) -> int:
    """Cents, from an amount as people type it."""
    return int(float(text) * 100)


def format_cents(cents: int) -> str:
    return f"${cents // 100}.{cents % 100:02d}"
