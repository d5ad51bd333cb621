"""Times as people read them."""


def clock(seconds: float) -> str:
    """12:41.3, or 1:02:41.3 past an hour."""
    minutes, tenths = divmod(round(seconds * 10), 600)
    hours, minutes = divmod(minutes, 60)
    return (f"{hours}:{minutes:02}" if hours else str(minutes)) + f":{tenths / 10:04.1f}"


def span(start: float | None, end: float | None) -> str:
    return "" if start is None or end is None else f"{clock(start)}-{clock(end)}"
