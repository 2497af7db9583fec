from tally.money import format_cents


def statement(shares: dict[str, int]) -> str:
    return "\n".join(f"{name:<8}{format_cents(cents):>9}" for name, cents in shares.items())
