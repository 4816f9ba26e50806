"""Kills a live game outright at random moments, resumes it each time, and checks how it ends.

    python -m benchmarks.resuming [VIDEO] [--moments 20] [--seed 0] [--one-game]

VIDEO needs its true record beside it, as NAME.game. The default is the sample game, which is composited.

A child process referees the video as a live sitting does, taking every frame as fast as it can, until it
sends itself SIGKILL. Another resumes the game and plays it to the end. To save time, the play before the
kills is shared: at all but the last moment the open library's files are copied, which is what SIGKILL would
leave. With --one-game, one game really suffers every kill in turn, at the cost of one pass over the video.
"""

import argparse
import multiprocessing
import os
import random
import shutil
import signal
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import closing
from functools import partial
from pathlib import Path

from cardref.commands.watch import SAMPLE
from cardref.live.sitting import Sitting
from cardref.live.unfinished import last_unfinished, rest_of
from cardref.pipeline import table_watcher
from cardref.saved.library import Library
from cardref.settings import Settings
from referee.judging import Judgement, judge_record
from referee.record import read_record
from referee.verdicts import Kind
from vision.media.playback import Playback

# A foul is the true one if it is called within this time of it.
SAME_FOUL_SECONDS = 1.0


def play(
    home: Path, video: Path, settings: Settings, copies: dict[float, Path], kill_at: float | None
) -> None:
    """Referees or resumes `video`. The library is copied at each of the times in `copies`."""
    library = Library(home)
    unfinished = last_unfinished(library, video)
    source = rest_of(video, unfinished) if unfinished else Playback(video)
    game = library.open(unfinished.id) if unfinished else library.create(settings, "", live=True, video=video)
    library.hold(game.id)
    sitting = Sitting(library, game, partial(table_watcher, live=True), False, file_start=0)
    for frame in source.video.frames(max(source.start - 1e-3, 0)):
        for t in [t for t in copies if t <= frame.t]:
            shutil.copytree(home, copies.pop(t), ignore=shutil.ignore_patterns("reserve", "locks", "*-shm"))
        if kill_at is not None and frame.t >= kill_at:
            os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))
        sitting.judge(frame)
        if sitting.trouble:
            sys.exit(sitting.trouble)
    sitting.end(finished=True)
    library.close()


def in_child(
    home: Path, video: Path, settings: Settings, copies: dict[float, Path], kill_at: float | None
) -> None:
    child = multiprocessing.Process(target=play, args=(home, video, settings, copies, kill_at))
    child.start()
    child.join()
    if child.exitcode == 1:
        sys.exit("the referee failed")


def ending(judgement: Judgement) -> object:
    """Each round's totals, the pay-off piles that are left, and the winner."""
    totals = [
        tuple(v.cards.values()) if v.cards else None for v in judgement.verdicts if v.kind is Kind.ROUND_OVER
    ]
    payoffs = [counts["payoff"] for counts in judgement.standing.counts.values() if "payoff" in counts]
    winner = judgement.standing.winner
    return totals + payoffs, winner and winner.value


def is_right(home: Path, truth: Judgement, kills: Sequence[float]) -> bool:
    with closing(Library(home)) as library:
        games = library.games()
        judgement = library.open(games[0].id).judgement
    fouls = [each for each in truth.verdicts if each.kind is Kind.ILLEGAL]
    false_fouls = sum(
        not any(call.player is foul.player and abs(call.t - foul.t) < SAME_FOUL_SECONDS for foul in fouls)
        for call in judgement.verdicts
        if call.kind is Kind.ILLEGAL
    )
    resyncs = sum(each.kind is Kind.RESYNC for each in judgement.verdicts)
    right = ending(judgement) == ending(truth) and len(games) == 1 and not false_fouls
    print(
        f"killed at {', '.join(f'{t:.2f}' for t in kills)} s: {'right' if right else 'WRONG'},",
        f"ends {ending(judgement)}, {resyncs} resyncs, {false_fouls} false fouls, {len(games)} saved",
        flush=True,
    )
    return right


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("video", nargs="?", type=Path, default=SAMPLE)
    parser.add_argument("--moments", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--one-game", action="store_true")
    options = parser.parse_args()
    video = options.video.absolute()
    record = read_record(video.with_suffix(".game").read_bytes())
    truth, settings = judge_record(record), Settings().changed(game=record.game, rules=dict(record.rules))
    chance = random.Random(options.seed)
    moments = sorted(chance.uniform(0, record.events[-1].t) for _ in range(options.moments))
    print(f"{video.name} truly ends {ending(truth)}", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        (home := Path(folder, "home")).mkdir()
        if options.one_game:
            for t in moments:
                in_child(home, video, settings, {}, t)
            trials = [(home, moments)]
        else:
            copies = {t: Path(folder, str(number)) for number, t in enumerate(moments[:-1])}
            in_child(home, video, settings, dict(copies), moments[-1])
            trials = [(each, [t]) for t, each in (copies | {moments[-1]: home}).items()]
        right = 0
        for each, kills in trials:
            in_child(each, video, settings, {}, None)
            right += is_right(each, truth, kills)
    spent = os.times().children_user + os.times().children_system + time.process_time()
    print(f"{right} of {len(trials)} ended right, in {spent:.0f} s of CPU")
    sys.exit(right < len(trials))


if __name__ == "__main__":
    main()
