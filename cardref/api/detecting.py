"""The cards in a photo."""

from functools import cache
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from cardref.api.arguments import checked_picture, checked_weights

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from vision.arrays import Picture
    from vision.detection.photo_cards import FoundCard


class Detections(tuple["FoundCard", ...]):
    """Each has a `card`, a `confidence` and a `box`. The arrays have a row for each, in the same order."""

    __slots__ = ()

    @property
    def xyxy(self) -> "NDArray[np.float32]":
        """Left, top, right and bottom, in pixels."""
        return self.data[:, :4]

    @property
    def confidence(self) -> "NDArray[np.float32]":
        return self.data[:, 4]

    @property
    def class_id(self) -> "NDArray[np.int64]":
        return self.data[:, 5].astype("int64")

    @property
    def class_name(self) -> "NDArray[np.str_]":
        import numpy as np

        return np.array([str(each.card) for each in self], dtype=str)

    @property
    def data(self) -> "NDArray[np.float32]":
        """Box, confidence and class id side by side, as Ultralytics keeps them."""
        import numpy as np

        from vision.detection.face_reader import FACES

        rows = [(*each.box, each.confidence, FACES.index(each.card)) for each in self]
        return np.array(rows, np.float32).reshape(-1, 6)

    @property
    def names(self) -> dict[int, str]:
        """The 52 cards, numbered as in the datasets that `cardref dataset` writes, and then the joker."""
        from vision.detection.face_reader import FACES

        return dict(enumerate(map(str, FACES)))


class PhotoReader:
    """Loads the networks once, for any number of photos."""

    def __init__(self, deck: str | None = None, weights: Path | None = None) -> None:
        from cardref.deck_folder import deck_path
        from vision.detection.detector import Detector

        self._detector = Detector.load(deck_path(deck) if deck else None, weights)

    def read(self, photo: "Picture", scale: float = 1) -> Detections:
        """`scale` is by how much the photo was shrunk as it was opened."""
        from vision.detection.photo_cards import find_cards

        return Detections(find_cards(self._detector, photo, scale))


_ordinary_reader = cache(PhotoReader)


def detect(
    image: "str | PathLike[str] | Picture",
    *,
    deck: str | None = None,
    weights: str | PathLike[str] | None = None,
) -> Detections:
    """The cards in a photo's file or a BGR array, one entry for each physical card. Raises BadInput."""
    from vision.media.photos import read_scaled_photo

    model = checked_weights(deck, weights)
    photo, scale = (
        read_scaled_photo(Path(image)) if isinstance(image, str | PathLike) else (checked_picture(image), 1)
    )
    # A deck or a model may be taught again between two calls.
    reader = PhotoReader(deck, model) if deck or model else _ordinary_reader()
    return reader.read(photo, scale)
