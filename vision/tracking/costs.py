"""What the camera's habits and mistakes cost a story, in negative log odds.

Each is the cost of one outcome of a choice, such as "hand at landing": "away". They are counted over
rendered games by `python -m benchmarks.fitting`. What the rules cost is up to each game's `Prior`.
"""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Mapping
from functools import cache
from itertools import pairwise
from pathlib import Path

from referee.cards import DECK
from vision.table.sights import SPELLS

SHIPPED = Path(__file__).with_name("costs.json")
# The key of a choice's outcomes that were never counted.
OTHER = "other"
# A card that has not shown before is one of about half a deck.
NEW_CARD = math.log(len(DECK) / 2)
# Rendered tables are kinder than real ones. So nothing is taken to be rarer than the first, no untidy pile
# or card in the fingers rarer than the second, and no hand that the camera misses rarer than the third.
DEAREST, ODD_CIRCUMSTANCE, MISSED_HAND = 10.0, 3.5, 2.5
# Nor is a card that is covered before it is seen, since real hands hide more.
HIDDEN_LANDING = 3.0
# The other player's arm is plainly on a card as it lands, and the player's own is nowhere near.
WRONG_ARM = 5.0
# A heap's top card, which has not been seen there, is another than the story has.
UNCONFIRMED = 3.0
# The other player's hand, at a hidden heap, left a card there that nothing else betrays.
RIVALS_CARD = 5.0
# A card that has left its pile, and that the next would fit, lies beneath it.
MISSING_CARD = 4.5
# A card that has been read shows a face that cannot be. A pale back looks just like that.
UNREADABLE = 2.5
# On real photographs one card in a thousand is misread, over all four ways of being wrong.
MISREAD_TWICE = 8.3
# A pile shows what no action accounts for; or does so after a time in which it could not be seen.
UNEXPLAINED, CHANGED_IN_A_GAP = 9.0, 3.0
# The piles can no longer be followed, as when they are swept away.
LOST = 16.0

Choice = tuple[str, str]  # a choice, and its outcome


class Costs:
    def __init__(self, table: Mapping[str, Mapping[str, float]]) -> None:
        self.table = table

    def __call__(self, choice: str, outcome: str) -> float:
        outcomes = self.table.get(choice) or {OTHER: math.log(4)}
        return outcomes[outcome] if outcome in outcomes else min(outcomes[OTHER], _ceiling(choice, outcome))

    @classmethod
    def counted(cls, counts: Counter[Choice]) -> "Costs":
        """Each outcome is given half a count more than it had, so that none is impossible."""
        choices: dict[str, dict[str, int]] = defaultdict(lambda: {OTHER: 0})
        for (choice, outcome), number in sorted(counts.items()):
            choices[choice][outcome] = number
        table = {}
        for choice, outcomes in choices.items():
            total = sum(outcomes.values()) + len(outcomes) / 2
            table[choice] = {
                o: round(min(math.log(total / (n + 0.5)), _ceiling(choice, o)), 2)
                for o, n in outcomes.items()
            }
        # Few plain sights are false, so their counts are rough. A longer one is never the less credible.
        for choice, costs in table.items():
            for shorter, longer in pairwise(SPELLS):
                briefer = table.get(choice.replace(longer, shorter), {}) if choice.endswith(longer) else {}
                for outcome in briefer.keys() - {"believed"}:
                    costs[outcome] = max(costs.get(outcome, costs[OTHER]), briefer[outcome])
        return cls(table)

    def save(self, path: Path) -> None:
        rows = (f"  {json.dumps(choice)}: {json.dumps(outcomes)}" for choice, outcomes in self.table.items())
        path.write_text("{\n" + ",\n".join(rows) + "\n}\n", "utf-8")


@cache
def _ceiling(choice: str, outcome: str) -> float:
    if choice.startswith("reading"):
        return MISREAD_TWICE if "two" in choice else ODD_CIRCUMSTANCE + 1
    if (choice, outcome) == ("new face", "unread"):  # real cards shine, and real decks are stranger
        return NEW_CARD + 1
    if choice.startswith("unread") and outcome == "believed":
        return math.log(2)
    if choice == "card never on show" and outcome == "unknown":  # its landing unseen is paid for apart
        return 0.0
    if choice == "landing in the centre" or outcome == "brings a card":
        return HIDDEN_LANDING
    if ", held " in choice and outcome in ("carried", "under another"):
        return ODD_CIRCUMSTANCE
    if choice.startswith(("hand at", "other hand at")):
        return MISSED_HAND if outcome in ("none", "by") else 2 * ODD_CIRCUMSTANCE
    return (
        ODD_CIRCUMSTANCE
        if choice.startswith(
            ("offset", "a card that", "a played", "a second", "pause", "nearer", "last stop", "slap: cover")
        )
        else DEAREST
    )


@cache
def shipped_costs() -> Costs:
    return Costs(json.loads(SHIPPED.read_text("utf-8")))
