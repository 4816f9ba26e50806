"""Figures as people read them."""


def clock(t: float) -> str:
    """Minutes and seconds: "1:05.2". Rounded from milliseconds, a half upwards, as the pages do."""
    minutes, tenths = divmod((round(max(t, 0) * 1000) + 50) // 100, 600)
    return f"{minutes}:{tenths / 10:04.1f}"
