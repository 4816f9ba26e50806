"""A base for values that never change."""

from typing import Self


class Frozen:
    """A copy of a referee shares these with the original, which is most of what makes copying quick."""

    __slots__ = ()

    def __deepcopy__(self, memo: object) -> Self:
        return self
