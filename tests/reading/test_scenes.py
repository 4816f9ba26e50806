import numpy as np

from datasets.art import Art
from datasets.labels import INDEX_CLASSES, LabelledCard, read_dataset, write_dataset
from referee.cards import DECK
from vision.detection.crops import upright_crops
from vision.detection.detector import shipped_model


def test_a_seed_always_gives_the_same_dataset_and_another_seed_another(tmp_path):
    for name, seed in (("first", 5), ("again", 5), ("other", 6)):
        write_dataset("tables", tmp_path / name, Art(), scenes=2, seed=seed)
    first, again, other = (
        read_dataset(tmp_path / name, "train", 4)[0] for name in ("first", "again", "other")
    )
    assert np.array_equal(first.jpeg, again.jpeg)
    assert np.array_equal(first.mask, again.mask)
    assert not np.array_equal(first.jpeg, other.jpeg)


def test_labels_are_valid_for_ultralytics_and_mark_the_cards_that_they_name(tmp_path):
    write_dataset("indices", tmp_path, Art(), scenes=16, seed=3)
    rows = np.array(
        [line.split() for path in tmp_path.glob("labels/*/*") for line in path.read_text().splitlines()],
        float,
    )
    assert rows[:, 0].max() < len(INDEX_CLASSES)
    assert np.delete(rows, [0, 7, 10], axis=1).min() >= 0
    assert np.delete(rows, [0, 7, 10], axis=1).max() <= 1

    reader, agreed = shipped_model().reader, []
    for example in read_dataset(tmp_path, "train", 2):
        is_english = np.isin(np.take(INDEX_CLASSES, example.classes), list(map(str, DECK)))
        whole = (example.keypoints[..., 2] == LabelledCard.WHOLE).all(axis=1) & is_english
        image = example.image()
        odds = reader.odds(upright_crops(image, example.keypoints[whole, :, :2] * len(image)))
        agreed += [
            str(DECK[read]) == INDEX_CLASSES[label]
            for read, label in zip(odds.argmax(axis=1), example.classes[whole], strict=True)
        ]
    assert len(agreed) > 40
    assert np.mean(agreed) > 0.85
