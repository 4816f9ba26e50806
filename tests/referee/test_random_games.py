"""What must hold of every game. Hypothesis is seeded, so each run plays the same ones."""

import os
import random
from dataclasses import replace

import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

import cardref
from cardref import (
    AddEvent,
    Blind,
    Deal,
    Face,
    FixCard,
    Handle,
    Kind,
    Move,
    Overrule,
    Record,
    RemoveEvent,
    See,
    SetCounts,
    SettleSlap,
    Slap,
    Take,
    Turn,
    TwoHands,
    read_record,
    write_record,
)
from referee.cards import DECK, JOKER, PLAYERS, SEATS
from referee.games import GAMES
from referee.judging import judge_log
from referee.rejudging import Rejudge, replay
from referee.serial import correction_from_json, event_from_json, to_json
from tests.referee.more_tables import SlappingGame, SpeedGame
from tests.referee.stories import brief
from tests.referee.tables import MaliceGame, SpitGame

# CARDREF_EXAMPLES=20 plays twenty times as many.
SCALE = int(os.environ.get("CARDREF_EXAMPLES", 1))


def examples(count):
    return settings(
        max_examples=count * SCALE,
        derandomize=True,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )


def house_rules(game):
    def values(rule):
        one = st.sampled_from(list(rule.values))
        return st.sets(one, min_size=1).map(sorted).map(",".join) if rule.several else one

    return st.fixed_dictionaries({rule.name: values(rule) for rule in GAMES[game].house_rules})


seeds = st.integers(0, 2**32)


def spit_games(foul_rate=0.0, a_holds=None):
    shares = st.just(a_holds) if a_holds else st.integers(1, 51)
    return st.builds(SpitGame, seeds, house_rules("spit"), a_holds=shares, foul_rate=st.just(foul_rate))


def malice_games(foul_rate=0.0):
    return st.builds(MaliceGame, seeds, house_rules("spite-and-malice"), foul_rate=st.just(foul_rate))


def speed_games(foul_rate=0.0):
    return st.builds(SpeedGame, seeds, house_rules("speed"), foul_rate=st.just(foul_rate))


def slapping_games(foul_rate=0.0, plain=False):
    rules = house_rules("ratscrew")
    return st.builds(SlappingGame, seeds, rules, foul_rate=st.just(foul_rate), plain=st.just(plain))


def games(foul_rate=0.0, plain=False):
    for_two = spit_games(foul_rate) | malice_games(foul_rate) | speed_games(foul_rate)
    return for_two | slapping_games(foul_rate, plain)


def said(record):
    return [brief(verdict) for verdict in cardref.judge(record).verdicts]


def fouls(record):
    return [call for call in said(record) if call.startswith("illegal")]


@examples(400)
@given(games())
def test_legal_play_gets_exactly_the_right_verdicts_and_no_foul(game):
    assert said(game.text) == game.expected
    assert not any(call.startswith("illegal") for call in game.expected)


@examples(200)
@given(games(foul_rate=0.15))
def test_each_planted_foul_is_called_once(game):
    assert said(game.text) == game.expected


@examples(80)
@given(games(foul_rate=0.1, plain=True))
def test_a_camera_that_misses_nothing_agrees_with_the_typed_record(game):
    heard = said(replace(read_record(game.text), camera=True))
    # A camera may misname a free place, so it calls a fifth stack only when four are in use.
    assert [
        call.replace("unsure", "illegal") if "too-many" in call else call for call in heard
    ] == game.expected


@examples(80)
@given(games(foul_rate=0.1), seeds)
def test_cards_are_conserved_at_every_moment(game, seed):
    record = read_record(game.text)
    events = record.events[: random.Random(seed).randint(2, len(record.events))]
    if isinstance(events[-1], Deal):
        events = record.events[:2]
    now = cardref.judge(replace(record, events=events)).standing
    if record.game == "speed":
        gone = sum((event.source == "hand") - (event.target == "hand") for event in events)
        assert gone + sum(counts["cards"] for counts in now.counts.values()) == 40
        return
    if record.game == "ratscrew":
        held = [counts["cards"] for counts in now.counts.values()]
        assert min(held) >= 0 and now.piles["C1"].count + sum(held) == game.size
        return
    on_table = sum(pile.count for pile in now.piles.values())
    if record.game == "spit":
        assert on_table + sum(counts["spit"] for counts in now.counts.values()) == 52
        return
    outside = 104 + 4 * (record.rules["jokers"] == "wild") - on_table - now.stock
    outside -= sum(counts["hand"] for counts in now.counts.values())
    height = 13 if record.rules["build-to"] == "king" else 12
    assert outside % height == 0 if record.rules["empty-stock"] == "reshuffle" else outside == 0


@examples(50)
@given(games(foul_rate=0.1))
def test_writing_then_reading_a_record_changes_nothing(game):
    record = read_record(game.text)
    assert read_record(write_record(record)) == record


@pytest.mark.parametrize("players", range(2, 7))
@examples(30)
@given(seed=seeds, rules=house_rules("ratscrew"))
def test_a_slapping_game_is_judged_exactly_with_any_number_of_players(players, seed, rules):
    game = SlappingGame(seed, rules | {"players": str(players)}, foul_rate=0.15)
    assert said(game.text) == game.expected


def blurred(event, chance):
    """The event as a camera that knows its own limits might report it."""
    if chance.random() > 0.15:
        return event
    if isinstance(event, Move | Turn):
        card = chance.choice([None, event.card, chance.choice(DECK)])
        return replace(event, card=card, doubtful=card is not None)
    if isinstance(event, Deal):
        return replace(event, cards=(chance.choice(DECK), *event.cards[1:]), doubtful=True)
    return replace(event, doubtful=True)


@examples(200)
@given(games(), seeds, st.booleans())
def test_honest_players_are_never_accused_on_doubtful_or_unread_cards(game, seed, camera):
    chance, record = random.Random(seed), read_record(game.text)
    events = tuple(blurred(event, chance) for event in record.events)
    assert fouls(replace(record, events=events, camera=camera)) == []


@examples(200)
@given(games(), seeds)
def test_honest_players_are_never_accused_after_a_blind_stretch(game, seed):
    chance, record = random.Random(seed), read_record(game.text)
    start = chance.uniform(0, game.t)
    end = start + chance.uniform(1, 25)
    seen = [event for event in record.events if not start <= event.t < end]
    assert fouls(replace(record, events=(*seen, Blind(start, end, id="blind")), camera=True)) == []


@examples(200)
@given(games(), seeds, st.booleans())
def test_joining_late_accuses_nobody_and_follows_the_play(game, seed, camera):
    record = read_record(game.text)
    moves = [n for n, event in enumerate(record.events) if isinstance(event, Move) and event.target[0] == "C"]
    moves = [n for n in moves if n]
    if not moves:
        return
    cut = random.Random(seed).choice(moves)
    piles = cardref.judge(replace(record, events=record.events[:cut])).standing.piles
    t = record.events[cut - 1].t
    sights = [See(t, name, pile.top, id=name) for name, pile in piles.items()]
    joined = replace(record, events=(*sights, *record.events[cut:]), camera=camera, cards=None)

    def cards_played(judged):
        kinds = (Kind.PLAY, Kind.SPIT, Kind.DISCARD, Kind.ILLEGAL)
        return [verdict for verdict in judged.verdicts if verdict.kind in kinds and verdict.t > t]

    followed = cardref.judge(joined)
    # Without counts, a player who has no cards and is passed over looks like one who was robbed of a turn.
    passed_over = {v.t for v in followed.verdicts if v.kind is Kind.UNSURE and v.rule == "out-of-turn"}
    assert all(has_no_cards_at(record, moment) for moment in sorted(passed_over)[:2])
    assert cards_played(followed) == [
        v for v in cards_played(cardref.judge(record)) if v.t not in passed_over
    ]


def has_no_cards_at(record, t):
    """Whether some player of a slapping game has had none by then."""
    stood = (now for event, _, now in replay_record(record) if event.t < t)
    return any(counts.get("cards") == 0 for now in stood for counts in now.counts.values())


def replay_record(record):
    return replay(record.game, record.rules, record.events, [SetCounts(-1, *record.cards)])


def nonsense(chance, count):
    """Events with no regard for the rules, and corrections to match."""
    piles = [
        "C1",
        "C2",
        "C1",
        "C2",
        "C3",
        "C4",
        "A1",
        "A2",
        "A6",
        "B1",
        "B2",
        "spit",
        "hand",
        "payoff",
        "B payoff",
    ]
    cards = [*chance.sample(DECK, chance.choice([4, 52])), JOKER, None]
    pick, t, events = chance.choice, 0.0, []
    for number in range(count):
        t += pick([0, 0.05, 0.3, 1, 1, 12])
        who, marks = pick([*PLAYERS, *SEATS[:3]]), {"id": f"n{number}", "doubtful": chance.random() < 0.1}
        move = Move(t, who, pick(cards), pick(piles), pick(piles), **marks)
        see = See(t, pick(piles), pick([pick(cards), *Face]), **marks)
        rare = [
            Deal(t, who, tuple(chance.choices(cards, k=pick([0, 1, 1, 2, 5, 5, 7]))), **marks),
            TwoHands(t, who, **marks),
            Handle(t, who, pick(piles), **marks),
            Take(t, who, pick(piles[:3]), **marks),
            Blind(t, t + pick([-1, 0, 2]), **marks),
        ]
        turn, slap = (
            Turn(t, who, pick(cards), pick(piles), **marks),
            Slap(t, who, pick(piles[:5]), 0.01, **marks),
        )
        events.append(pick([move, move, move, move, see, turn, slap, pick(rare)]))
    share = chance.randint(0, 52)
    corrections = [
        FixCard(pick(events).id, pick(DECK), chance.randint(0, 6)),
        RemoveEvent(pick(events).id),
        AddEvent(replace(pick(events), id="added")),
        SettleSlap(pick(events).id, pick(SEATS[:3])),
        SetCounts(chance.uniform(0, t), share, pick([52 - share, 3])),
    ]
    corrections += map(cardref.Waive, chance.sample(list(cardref.Rule), 4))
    return events, chance.sample(corrections, chance.randint(0, 5))


@st.composite
def broken_logs(draw):
    """Pure nonsense, or a real game with nonsense mixed in and events missing."""
    chance = random.Random(draw(seeds))
    record = read_record(draw(games(foul_rate=0.1)).text)
    events, corrections = nonsense(chance, chance.choice([5, 60]))
    keep = chance.choice([0, 0.7, 0.97])
    events += [event for event in record.events[:120] if chance.random() < keep]
    log = replace(record, events=tuple(events), corrections=tuple(corrections), camera=True)
    overruled = [Overrule(verdict.id) for verdict in cardref.judge(log).verdicts if chance.random() < 0.1]
    return replace(log, corrections=(*corrections, *overruled))


@examples(150)
@given(broken_logs())
def test_any_log_is_judged_and_its_record_gives_the_same_verdicts(log):
    judged = cardref.judge(log)
    assert cardref.judge(write_record(log)).verdicts == judged.verdicts
    assert len({verdict.id for verdict in judged.verdicts}) == len(judged.verdicts)
    assert all(verdict.to_json()["sentence"] for verdict in judged.verdicts)


@examples(80)
@given(broken_logs())
def test_a_typed_record_of_nonsense_is_judged_or_refused_with_its_line(log):
    text = write_record(replace(log, camera=False))
    try:
        cardref.judge(text)
    except cardref.BadRecord as error:
        assert 1 <= error.line <= text.count("\n")


@examples(80)
@given(seeds, spit_games(a_holds=26))
def test_no_nonsense_stops_the_next_round_from_being_judged(seed, game):
    events, _ = nonsense(random.Random(seed), 60)
    record = read_record(game.text)
    later = [replace(event, t=event.t + 1000) for event in record.events]
    judged = cardref.judge(Record("spit", record.rules, (*events, *later), camera=True))
    heard = [brief(v) for v in judged.verdicts if v.t > 1000 and v.kind in (Kind.PLAY, Kind.ILLEGAL)]
    assert heard == [call for call in game.expected if call.startswith("play")]


@examples(20)
@given(seeds)
def test_events_and_corrections_survive_json(seed):
    events, corrections = nonsense(random.Random(seed), 40)
    assert [event_from_json(to_json(event)) for event in events] == events
    assert [correction_from_json(to_json(each)) for each in corrections] == corrections


def mirrored(event, player):
    """The event if the player's row ran the other way."""
    if isinstance(event, Deal):
        return replace(event, cards=event.cards[::-1]) if event.player == player else event
    names = {f"{player}{n}": f"{player}{6 - n}" for n in range(1, 6)}
    piles = {field: getattr(event, field, None) for field in ("pile", "source", "target")}
    return replace(event, **{field: names[name] for field, name in piles.items() if name in names})


@examples(50)
@given(spit_games(a_holds=26), st.sampled_from("AB"))
def test_a_camera_follows_a_row_that_was_dealt_from_the_right(game, player):
    record = read_record(game.text)
    events = tuple(mirrored(event, player) for event in record.events)
    assert said(replace(record, events=events, camera=True)) == game.expected


@examples(30)
@given(broken_logs(), seeds)
def test_judging_again_from_the_settled_part_changes_nothing(log, seed):
    chance, rejudge = random.Random(seed), Rejudge()
    events = sorted(log.events, key=lambda event: event.t)
    for length in sorted(chance.choices(range(len(events) + 1), k=6)):
        so_far = [event for event in events[:length] if chance.random() > 0.003]
        terms = (log.game, log.rules, so_far, log.corrections if chance.random() > 0.1 else ())
        quick, full = rejudge(*terms), judge_log(*terms)
        assert quick == full
        assert [verdict.to_json() for verdict in quick.verdicts] == [
            verdict.to_json() for verdict in full.verdicts
        ]


@examples(20)
@given(games(foul_rate=0.1), seeds)
def test_a_replay_tells_how_the_game_stood_after_each_event(game, seed):
    record = read_record(game.text)
    events, verdicts, standings = zip(*replay(record.game, record.rules, record.events), strict=True)
    cut = random.Random(seed).randrange(len(events))
    assert standings[cut] == judge_log(record.game, record.rules, events[: cut + 1]).standing
    assert sum(verdicts, ()) == judge_log(record.game, record.rules, events).verdicts
