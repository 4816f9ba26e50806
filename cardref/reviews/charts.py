"""Statistics as charts, the same on the review page and in the report. Styled by statistics.css."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from operator import attrgetter
from xml.etree.ElementTree import Element

from cardref.reviews.markup import tag
from cardref.saved.statistics import Figures, Statistics
from referee.cards import A, Player
from referee.verdicts import Kind, Verdict

# Each figure's field, label, format and meaning.
ROWS = (
    ("plays", "Plays", "{}", "Fair cards played to the centre"),
    ("plays_per_minute", "Plays a minute", "{:.1f}", "From each round's first card to its last"),
    (
        "reaction_seconds",
        "Reaction time",
        "{:.2f} s",
        "The typical wait to play a card that fits, or to slap",
    ),
    ("longest_run", "Longest run", "{}", "Plays in a row, with none by another player"),
    ("overlooked", "Playable cards overlooked", "{}", "A card fitted for 2 s or more, and the chance went"),
    ("races_won", "Races won", "{}", "Both went for one pile, and the other's card came too late"),
    ("slaps_won", "Slaps won", "{}", "Slaps that decided who took a pile"),
    ("piles_won", "Piles won", "{}", "By a slap or a challenge"),
    ("payoff_played", "Pay-off cards played", "{}", "Whoever plays them all wins"),
    ("payoff_missed", "Pay-off plays missed", "{}", "Turns ended while the pay-off card fitted a stack"),
    ("fouls", "Fouls", "{}", "Those that were called and not overruled"),
)
WIDTH, HEIGHT = 560, 300
LEFT, RIGHT, TOP, BOTTOM = 30, WIDTH - 24, 24, HEIGHT - 26
TIME_STEPS = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600)
MOST_TICKS = 7


def charts(statistics: Statistics, verdicts: Sequence[Verdict], names: Mapping[Player, str]) -> Element:
    if not statistics.rounds:
        return tag("p", "No card was played, so there are no statistics.", class_="muted")

    fouls = [verdict for verdict in verdicts if verdict.kind is Kind.ILLEGAL]

    def both(figures: Figures) -> Element:
        return tag("div", _cards_left(figures, fouls, names), _comparison(figures, names), class_="figures")

    rounds = statistics.rounds if len(statistics.rounds) > 1 else ()
    details = (tag("details", tag("summary", f"Round {n}"), both(each)) for n, each in enumerate(rounds, 1))
    return tag("div", both(statistics.whole), details, class_="statistics")


def _comparison(figures: Figures, names: Mapping[Player, str]) -> Element:
    """Two players face each other across the labels. More stand side by side, under them."""
    is_duel = len(figures.players) == 2
    columns = len(figures.players) + is_duel

    def row(field: str, label: str, form: str, meaning: str) -> Element | None:
        values = {player: getattr(each, field) for player, each in figures.players.items()}
        if all(value is None for value in values.values()):
            return None
        most = max(value or 0 for value in values.values()) or 1
        cells = [cell(player, value, form, most) for player, value in values.items()]
        heading = None if is_duel else tag("tr", tag("th", label, scope="rowgroup", colspan=columns))
        if is_duel:
            cells.insert(1, tag("th", label, scope="row"))
        note = tag("tr", tag("td", meaning, colspan=columns), class_="meaning")
        return tag("tbody", heading, tag("tr", cells, data_figure=field), note)

    def cell(player: Player, value: float | None, form: str, most: float) -> Element:
        length = round(100 * (value or 0) / most)
        left = 100 - length if is_duel and player is A else 0
        bar = tag("rect", x=f"{left}%", width=f"{length}%", height="100%", rx=4)
        number = tag("b", "–" if value is None else form.format(value))
        return tag("td", tag("div", number, tag("svg", bar, aria_hidden="true")), data_player=player)

    heads = [tag("th", names[player], scope="col", data_player=player) for player in figures.players]
    if is_duel:
        heads.insert(1, tag("td"))
    kind = "comparison" if is_duel else "comparison party"
    return tag("table", tag("thead", tag("tr", heads)), (row(*each) for each in ROWS), class_=kind)


def _cards_left(figures: Figures, fouls: Sequence[Verdict], names: Mapping[Player, str]) -> Element:
    series = {player: each.cards_left for player, each in figures.players.items()}
    title = figures.count_title
    known = {player: [(t, n) for t, n in each if n is not None] for player, each in series.items()}
    points = [point for each in known.values() for point in each]
    if not points:
        return tag("p", f"{title} are not known: the video joined the game too late.", class_="muted")
    start, end = (
        figures.start,
        max(figures.end, figures.start + 1, *(t for each in series.values() for t, _ in each)),
    )
    most = max(count for _, count in points)
    count_step = 1 if most <= 6 else 5
    top = max(math.ceil(most / count_step), 1) * count_step
    time_step = next((step for step in TIME_STEPS if (end - start) / step <= MOST_TICKS), math.ceil(end))

    def x(t: float) -> float:
        return round(LEFT + (RIGHT - LEFT) * (t - start) / (end - start), 1)

    def y(count: float) -> float:
        return round(BOTTOM - (BOTTOM - TOP) * count / top, 1)

    marks = []
    for count in range(0, top + 1, count_step):
        marks.append(tag("path", d=f"M{LEFT} {y(count)}H{RIGHT}", class_="grid"))
        marks.append(tag("text", str(count), x=LEFT - 8, y=y(count) + 4, text_anchor="end"))
    for t in range(math.ceil(start / time_step) * time_step, math.floor(end) + 1, time_step):
        marks.append(tag("text", f"{t // 60}:{t % 60:02}", x=x(t), y=HEIGHT - 6, text_anchor="middle"))
    for player, steps in series.items():
        line, pen_down = "", False
        for when, left in steps:
            line += f"H{x(when)}" if pen_down else ""
            if left is not None:
                line += f"V{y(left)}" if pen_down else f"M{x(when)} {y(left)}"
            pen_down = left is not None
        marks.append(
            tag("path", d=f"{line}H{RIGHT}" if pen_down else line, class_="line", data_player=player)
        )
    called = fouls[
        bisect_left(fouls, start, key=attrgetter("t")) : bisect_right(fouls, end, key=attrgetter("t"))
    ]
    for foul in called:
        note = tag("title", foul.sentence(names))
        marks.append(tag("text", "✕", note, x=x(foul.t), y=TOP - 8, text_anchor="middle", class_="foul"))

    told = [f"{names[player]} from {each[0][1]} to {each[-1][1]}" for player, each in known.items() if each]
    key = (tag("span", _stroke(player), names[player]) for player in series)
    foul_key = tag("small", "✕ a foul") if called else None
    chart = tag(
        "svg", marks, viewBox=f"0 0 {WIDTH} {HEIGHT}", role="img", aria_label=f"{title}: {', '.join(told)}"
    )
    return tag("figure", tag("figcaption", tag("b", title), key, foul_key), chart, class_="cards-left")


def _stroke(player: Player) -> Element:
    """A piece of the player's line, whose dashes are their own too."""
    return tag("svg", tag("path", d="M0 4H34", class_="line", data_player=player), aria_hidden="true")
