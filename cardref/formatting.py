"""Times and names as people read them."""

import re
from collections.abc import Collection, Mapping, Sequence


def clock(t: float) -> str:
    """Minutes and seconds: "1:05.2". Rounded from milliseconds, a half upwards, as the pages do."""
    minutes, tenths = divmod((round(max(t, 0) * 1000) + 50) // 100, 600)
    return f"{minutes}:{tenths / 10:04.1f}"


def listed(words: Sequence[str]) -> str:
    """As in "Ann, Bob and Cy"."""
    return " and ".join(filter(None, (", ".join(words[:-1]), *words[-1:])))


def against(names: Collection[str]) -> str:
    """Who plays whom."""
    return " against ".join(names) if len(names) == 2 else listed(list(names))


def with_words_replaced(text: str, replacements: Mapping[str, str]) -> str:
    """Whole words only, and all at once, so that two can change places."""
    if not replacements:
        return text
    words = "|".join(map(re.escape, sorted(replacements, key=len, reverse=True)))
    return re.sub(rf"(?<!\w)(?:{words})(?!\w)", lambda found: replacements[found[0]], text)
