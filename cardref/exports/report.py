"""A game as one HTML file that needs nothing else: no script, no network."""

import base64
from collections.abc import Iterator, Mapping
from importlib import resources
from xml.etree.ElementTree import Element

from cardref.exports.movies import HEADINGS
from cardref.formatting import clock
from cardref.reviews.call_pictures import CallPictures
from cardref.reviews.charts import charts
from cardref.reviews.markup import html, tag
from cardref.reviews.summary import DECLARED, Summary, counted, final_verdicts, summarise
from cardref.saved.saved_game import SavedGame
from cardref.saved.statistics import statistics_of
from referee.cards import Player
from referee.games import find_game
from referee.verdicts import Kind, Verdict

STYLES = ("base.css", "statistics.css", "report.css")
POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
TONES = {
    Kind.ILLEGAL: "foul",
    Kind.STALL: "stall",
    Kind.SLAP: "slap",
    Kind.PILE_WON: "result",
    Kind.ROUND_OVER: "result",
    Kind.GAME_OVER: "result",
}
SHOWN_WITH_EVIDENCE = (Kind.ILLEGAL, Kind.SLAP, Kind.UNSURE, Kind.LATE, Kind.STALL)


def report(game: SavedGame) -> str:
    info, settings, verdicts = game.info, game.settings, final_verdicts(game)
    folder = resources.files("cardref") / "static" / "css"
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", http_equiv="content-security-policy", content=POLICY),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("title", f"{info.title} · cardref"),
        tag("style", ((folder / name).read_text(encoding="utf-8") for name in STYLES)),
    )
    day = info.played.astimezone()
    heading = tag(
        "header",
        tag(
            "p",
            f"{find_game(settings.game).title} · {day.day} {day:%B %Y} · refereed by cardref",
            class_="eyebrow",
        ),
        tag("h1", info.title),
        tag("p", _players(settings.names)),
    )
    statistics, pictures = statistics_of(game.state), CallPictures(game)
    calls = [
        _call(game, verdict, pictures.of(verdict.id))
        for verdict in verdicts
        if verdict.kind in SHOWN_WITH_EVIDENCE
    ]
    main = tag(
        "main",
        heading,
        _section("Summary", *_summary(summarise(game), len(game.corrections))),
        _section("Statistics", charts(statistics, verdicts, settings.names)),
        _section("Calls", tag("div", calls, class_="calls")) if calls else None,
        _section("Every verdict", tag("table", (_row(game, each) for each in verdicts), class_="log")),
        class_="report",
    )
    return f"<!doctype html>\n{html(tag('html', head, tag('body', main), lang='en'))}\n"


def _players(names: Mapping[Player, str]) -> Iterator[Element | str]:
    last_join = " against " if len(names) == 2 else " and "
    joins = ["", *[", "] * (len(names) - 2), last_join]
    for join, (player, name) in zip(joins, names.items(), strict=True):
        yield from (join, tag("b", name, data_player=player))


def _section(title: str, *content: Element) -> Element:
    return tag("section", tag("h2", title), content, class_="panel stack")


def _summary(summary: Summary, corrections: int) -> list[Element]:
    gaps = [tag("li", str(gap)) for gap in (*summary.unjudged, *summary.warnings)]
    corrected = f" The players made {counted(corrections, 'correction')}." if corrections else ""
    return [
        tag("p", summary.headline, class_="headline"),
        *(tag("p", result) for result in summary.results),
        tag("h3", "Could not be judged" if gaps else "Every stretch could be judged", class_="eyebrow"),
        *([tag("ul", gaps)] if gaps else []),
        tag("p", f"Rules: {summary.rules}.{corrected}", class_="muted"),
        *([tag("p", summary.assumed, class_="muted")] if summary.assumed else []),
    ]


def _call(game: SavedGame, verdict: Verdict, jpeg: bytes | None) -> Element:
    source = jpeg and f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}"
    heading = tag("b", f"{HEADINGS[verdict.kind][0]} at {clock(verdict.t)}")
    return tag(
        "figure",
        tag("img", src=source, alt=f"The table at {clock(verdict.t)}") if source else None,
        tag("figcaption", heading, verdict.sentence(game.settings.names)),
        data_tone=TONES.get(verdict.kind, "quiet"),
    )


def _row(game: SavedGame, verdict: Verdict) -> Element:
    word = "foul" if verdict.kind is Kind.ILLEGAL else verdict.kind.replace("_", " ")
    word = "declared" if verdict.id == DECLARED else word
    cells = (clock(verdict.t), word, verdict.sentence(game.settings.names))
    return tag("tr", (tag("td", cell) for cell in cells), data_tone=TONES.get(verdict.kind, "quiet"))
