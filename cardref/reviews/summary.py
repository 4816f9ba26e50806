"""A game in a few lines. "No fouls" is never said without what could not be judged."""

from collections import Counter
from dataclasses import dataclass

from cardref.choosing import GAME, PLAYERS_RULE
from cardref.formatting import clock
from cardref.reviews.coverage import Stretch, coverage
from cardref.saved.saved_game import SavedGame
from cardref.settings import Settings
from referee.games import find_game
from referee.verdicts import Kind, Verdict

#: The id of the verdict that stands for a declared result.
DECLARED = "declared"


@dataclass(frozen=True)
class Summary:
    headline: str
    results: tuple[str, ...]
    unjudged: tuple[Stretch, ...]
    warnings: tuple[str, ...]
    rules: str
    advice: tuple[str, ...] = ()
    assumed: str = ""  # what nobody chose, in a sentence

    def lines(self) -> list[str]:
        gaps = [f"  {gap}" for gap in (*self.unjudged, *self.warnings)]
        judged = ["Could not be judged:", *gaps] if gaps else ["Every stretch could be judged."]
        advice = [f"Camera: {message}" for message in self.advice]
        return [self.headline, *self.results, *judged, *advice, *self.rule_lines()]

    def rule_lines(self) -> list[str]:
        return [f"Rules: {self.rules}", *filter(None, [self.assumed])]


def summarise(game: SavedGame) -> Summary:
    info, verdicts = game.info, final_verdicts(game)
    seen = coverage(game)
    stopped = () if info.finished else (f"Nothing after {clock(info.end)} has been judged",)
    unrefereed = ("No play was refereed",) if info.finished and not game.log else ()
    warnings = (*info.warnings, *stopped, *unrefereed)
    fouls = Counter(verdict.player for verdict in verdicts if verdict.kind is Kind.ILLEGAL)
    if fouls:
        shares = ", ".join(f"{name} {fouls[player]}" for player, name in game.settings.names.items())
        headline = f"{counted(fouls.total(), 'foul')} ({shares})"
    else:
        headline = "No fouls in what could be judged" if seen.unjudged or warnings else "No fouls"
    plays = sum(verdict.kind is Kind.PLAY for verdict in verdicts)
    endings = (each for each in verdicts if each.kind in (Kind.ROUND_OVER, Kind.GAME_OVER))
    return Summary(
        headline=f"{headline}; {counted(plays, 'play')} in {clock(info.end - info.start)}.",
        results=tuple(verdict.sentence(game.settings.names) for verdict in endings),
        unjudged=seen.unjudged,
        warnings=warnings,
        rules=_rules(game.settings),
        advice=seen.advice,
        assumed=_assumed(game.settings),
    )


def final_verdicts(game: SavedGame) -> tuple[Verdict, ...]:
    """The referee's, but a result that people declared takes the place of its `game_over`."""
    verdicts, declared = game.judgement.verdicts, game.info.declared
    if declared is None:
        return verdicts
    t = max([game.info.end, *(verdict.t for verdict in verdicts[-1:])])
    # A wording is a template, and a name may hold braces.
    wording = f"{game.outcome}.".replace("{", "{{").replace("}", "}}")
    result = Verdict(t, Kind.GAME_OVER, declared.winner, id=DECLARED, wording=wording)
    return *(verdict for verdict in verdicts if verdict.kind is not Kind.GAME_OVER), result


def _assumed(settings: Settings) -> str:
    played = find_game(settings.game)
    guesses = [f"the game is {played.title}"] * (GAME in settings.assumed)
    guesses += [
        f"{rule.meaning(settings.rules[rule.name])} ({rule.name}={settings.rules[rule.name]})"
        for rule in played.house_rules
        if rule.name in settings.assumed
    ]
    return f"Assumed: {'; '.join(guesses)}. No foul that hangs on a guess is called." if guesses else ""


def _rules(settings: Settings) -> str:
    played = find_game(settings.game)
    chosen = [(rule, settings.rules[rule.name]) for rule in played.house_rules if rule.name != PLAYERS_RULE]
    # The first is the one on which tables differ most, so it is always told.
    told = [(rule, value) for n, (rule, value) in enumerate(chosen) if n == 0 or value != rule.default]
    rules = [f"{rule.title}: {rule.meaning(value)}" for rule, value in told]
    waived = ", ".join(each.replace("-", " ") for each in settings.waived)
    title = played.title + f", for {len(settings.players)} players" * (len(settings.players) > 2)
    return ". ".join([title, *rules, *([f"Not enforced: {waived}"] if waived else [])])


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
