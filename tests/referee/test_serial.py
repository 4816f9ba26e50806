"""Events and corrections as JSON."""

import pytest

import cardref
from referee.serial import correction_from_json


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ([], "dictionary or object"),
        ({"kind": "undo"}, "'undo' .* does not match"),
        ({"kind": "overrule"}, "verdict_id: Field required"),
        ({"kind": "overrule", "verdict_id": "e1", "verdict": "e1"}, "verdict: Extra"),
        ({"kind": "fix_card", "event_id": "e1", "card": "ZZ"}, "not a card"),
        ({"kind": "fix_card", "event_id": "e1", "card": None}, "card: .* string"),
        ({"kind": "set_counts", "t": float("nan"), "a": 1, "b": 51}, "t: .* finite"),
        ({"kind": "set_counts", "t": 1, "a": -1, "b": 53}, "a: .* 0"),
        ({"kind": "add_event", "event": {"kind": "slap", "t": 1, "player": "A", "pile": "9"}}, "not a pile"),
    ],
)
def test_a_malformed_correction_is_refused_with_its_cause(data, cause):
    with pytest.raises(cardref.BadInput, match=cause):
        correction_from_json(data)
