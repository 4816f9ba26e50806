"""The rulebooks by themselves: that they agree with the referees, and what they tell a search."""

import random
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import cardref
from cardref import BadInput, Deal, Handle, Move, Slap, TwoHands, read_record
from referee.cards import DECK, JOKER, A, card
from referee.games import GAMES
from referee.rulebook import BothHands, Gather, Hit, Land, Landing, Lift, Lying, Rulebook
from tests.referee.replaying import Replay, calls_by_referee, calls_by_rulebook, replayed
from tests.referee.stories import A_OUT, A_STARTS, AFTER_SPIT, DEALT, MALICE, STALLED
from tests.referee.test_random_games import examples, games, house_rules, seeds


def unruly(record, chance):
    """The game with stray hands, cards that land too soon, and cards and spits that never come."""
    events, t, before = [], 0.0, 0.0
    seats = GAMES[record.game].layout(record.rules).players
    for event in record.events[: chance.choice([30, 100])]:
        gap, before, luck = event.t - before, event.t, chance.random()
        t = round(t + (chance.choice([0.05, 0.3]) if luck < 0.04 else gap), 2)
        is_dropped = isinstance(event, Move) and (event.source == "spit" or event.source[0] == "C")
        if not (is_dropped and luck > 0.9):
            events.append(replace(event, t=t))
        if chance.random() < 0.05 and not isinstance(event, Deal):
            t, player, marks = t + 0.2, chance.choice(seats), {"id": f"stray-{event.id}"}
            strays = [TwoHands(t, player, **marks), Handle(t, player, "C1", **marks)]
            if record.game == "spite-and-malice":
                strays.append(Handle(t, player, "payoff", **marks))
            elif record.game != "speed":
                strays += [Slap(t, player, "C1", **marks)] * 2
            events.append(chance.choice(strays))
    return replace(record, events=tuple(events))


def possible_part(record):
    """The record, until the game ends, the counts are lost, or its changes make a line impossible."""
    events = record.events
    while True:
        try:
            verdicts = cardref.judge(replace(record, events=events)).verdicts
        except BadInput as error:
            events = tuple(each for each in events if record.lines.get(each.id, 0) < error.line)
            continue
        ends = (v.t for v in verdicts if v.kind == "game_over" or (v.kind == "round_over" and not v.cards))
        end = min(ends, default=events[-1].t)
        return replace(record, events=tuple(each for each in events if each.t <= end))


@examples(150)
@given(games(foul_rate=0.15))
def test_a_rulebook_alone_gives_the_referees_fouls(game):
    record = read_record(game.text)
    verdicts = cardref.judge(record).verdicts
    assert calls_by_rulebook(record, verdicts) == calls_by_referee(verdicts)


@examples(200)
@given(games(foul_rate=0.1), seeds)
def test_they_agree_on_timing_and_hands_and_cards_that_stand(game, seed):
    record = possible_part(unruly(read_record(game.text), random.Random(seed)))
    verdicts = cardref.judge(record).verdicts
    assert calls_by_rulebook(record, verdicts) == calls_by_referee(verdicts)


@examples(60)
@given(games())
def test_a_rulebook_that_knows_no_counts_finds_no_foul_in_fair_play(game):
    record = read_record(game.text)
    replay = Replay(record, joined=True)
    for event in record.events:
        if isinstance(event, Deal) and replay.state.spat and any(replay.piles[:2]):
            break
        ruling = replay.hear(event)
        assert not (ruling and (ruling.foul or ruling.earlier))


SPEED = "game speed\n1 move A 7H spit C2\n"
SNAP = "game snap\nrule players 3\n1 move A 5H hand C1\n"
DOUBLE = SNAP + "2 move B 5C hand C1\n"


@pytest.mark.parametrize(
    "story, kind, due",
    [
        (DEALT + "1 move A 7H spit C2", "spit", ["answer B", "play A", "play B"]),
        (AFTER_SPIT, "answer", ["play A", "play B"]),
        (STALLED, "answer", ["spit"]),
        (AFTER_SPIT + "2 move A 2C spit C2", "early_spit", ["answer B", "play A", "play B"]),
        (AFTER_SPIT + "2 move A 3D A2 A3", "stack", ["play A", "play B"]),
        (AFTER_SPIT + "2 move A 8C A1 C2\n3 move A TS A5 A1", "shift", ["play B"]),
        (AFTER_SPIT + "2 move A 6D A4 C2\n2.3 move B 8D B5 C2", "late", ["take_back B", "play B"]),
        (AFTER_SPIT + "2 move A ?? A4 C2", "unread", ["play B"]),
        (A_OUT, "play", ["slap A"]),
        ("rule finish race\n" + A_OUT + "41 slap B C1", "slap", ["take", "follow_slap A"]),
        (A_OUT + "41 slap A C1\n41.1 slap B C1", "follow_slap", ["take"]),
        (SPEED, "spit", ["answer B"]),
        (SPEED + "1.1 move B 2C spit C1\n2 move B 3C hand C1", "play", ["play"]),
        (MALICE + A_STARTS + "1 move A 5C hand A1", "discard", ["play B", "discard B"]),
        (MALICE + A_STARTS + "1 move A 5C hand C1", "foul", ["take_back A", "play", "discard"]),
        (SNAP, "play", ["play B"]),
        (DOUBLE, "play", ["slap", "play D"]),
        (DOUBLE + "3 slap D C1", "slap", ["follow_slap A", "follow_slap B", "take D"]),
        (DOUBLE + "3 slap D C1\n4 take D C1", "take", ["play D"]),
        (SNAP + "2 slap D C1", "foul", ["burn D", "play B"]),
        (SNAP + "2 slap D C1\n3 handle D C1", "burn", ["play B"]),
    ],
)
def test_an_action_has_a_kind_and_leaves_something_due(story, kind, due):
    replay, ruling = replayed(story)
    assert (ruling.kind, replay.due()) == (kind, due)


def test_equal_tables_have_equal_states_whenever_the_cards_landed():
    states = {replayed(AFTER_SPIT, f"{t} move A 8C A1 C2")[0].state for t in (2, 3.7)}
    assert len(states) == 1


def test_a_player_who_is_passed_over_in_a_joined_game_is_taken_to_have_no_cards():
    story = SNAP + "2 move D 9C hand C1"
    assert replayed(story)[1].foul == "out-of-turn"
    assert replayed(story, joined=True)[1].kind == "unread"
    assert replayed(story, "3 move A 2C hand C1\n4 move D 4C hand C1", joined=True)[1].kind == "play"


def test_a_pile_cannot_be_gathered_in_the_middle_of_spit():
    replay, _ = replayed(AFTER_SPIT)
    assert replay.act(Gather(2, A, replay.layout.named["C1"])) is None


def test_the_plain_rulebook_lets_any_card_go_anywhere():
    replay, _ = replayed(AFTER_SPIT)
    replay.book, zones = Rulebook(replay.layout, {}), replay.layout.named
    ruling = replay.act(Land(2, A, Lying(card("2S"), face_up=True), zones["C1"], zones["B3"]))
    assert (ruling.kind, ruling.foul, replay.due()) == ("move", None, [])
    assert replay.act(BothHands(3, A)) is None


def stray_action(replay, t, chance):
    """Anything that a search might try, on a table that it may know little of."""
    zones, piles, pick = replay.layout.zones, replay.piles, chance.choice
    player, zone, source = pick(replay.layout.players), pick([pick(zones), zones[0]]), pick(zones)
    if chance.random() < 0.3:
        return pick([Hit(t, player, zone), Gather(t, player, zone), Lift(t, player, zone)])
    lying = piles[source.number][-1] if piles[source.number] else Lying(pick([*DECK, JOKER, None]), True)
    piles[source.number] = piles[source.number][:-1]
    return Land(t, player, lying._replace(uncounted=False), source, zone, buried=chance.random() < 0.05)


@pytest.mark.parametrize("name", GAMES)
@examples(10)
@given(data=st.data(), seed=seeds, joined=st.booleans())
def test_a_rulebook_answers_any_action_on_any_table(name, data, seed, joined):
    chance = random.Random(seed)
    replay = Replay(cardref.Record(name, data.draw(house_rules(name))), joined=joined)
    for zone in replay.layout.zones:
        unknown = [Lying(None, False, uncounted=True)] * chance.randint(0, 1)
        replay.piles[zone.number] = (*unknown, *[Lying(chance.choice(DECK), True)] * chance.randint(0, 1))
    for step in range(100):
        action = stray_action(replay, step * 0.3, chance)
        if (ruling := replay.act(action)) is None:
            continue
        assert (ruling.foul is None) or ruling.foul in GAMES[name].fouls
        assert not (ruling.kind == "foul" and ruling.foul is None)
        if isinstance(action, Land):
            landing = Landing(action.player, action.t, action.source, ruling.disputed, ruling.value)
            replay.piles[action.target.number] += (action.card._replace(landing=landing),)
        if ruling.clears:
            replay.piles[(action.target if isinstance(action, Land) else action.zone).number] = ()
        assert all(player in (None, *replay.layout.players) for _, player in replay.book.due(replay))
