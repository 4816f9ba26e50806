"""What an array holds. OpenCV's own types keep neither shape nor element type, so the names must say it."""

from typing import Any

from numpy.typing import NDArray

Picture = NDArray[Any]  # rows, columns, then blue, green and red bytes; or grey levels
Grid = NDArray[Any]  # a value for each cell of a map, by row and column
Points = NDArray[Any]  # x then y, along the last axis; one point or vector, or many
Odds = NDArray[Any]  # the chance of each card in DECK, along the last axis
Matrix = NDArray[Any]  # takes points of one picture to another's
Numbers = NDArray[Any]  # a value for each of several things, or what a network takes and gives
