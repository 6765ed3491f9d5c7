"""Small phrases."""


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or f'{noun}s'}"


def short_list(names: list[str], most: int = 5) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def printable(text: str) -> str:
    """Another machine's words must not steer a terminal, or pass for a line of our own."""
    return "".join(letter if letter.isprintable() else " " for letter in text)
