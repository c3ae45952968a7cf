"""Lists in messages."""

MOST_NAMES = 20


def assigned(parameters: dict[str, object]) -> str:
    return "; ".join(f"{name} = {value}" for name, value in parameters.items() if value is not None)


def some_of(names: list[str], where: str = "") -> str:
    if len(names) <= MOST_NAMES:
        return ", ".join(names)
    return f"{', '.join(names[:MOST_NAMES])} and {len(names) - MOST_NAMES:,} more{where}"
