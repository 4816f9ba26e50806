import csv
import io
import json
from html.parser import HTMLParser
from unittest.mock import Mock

import cv2
import numpy as np
import pytest

from cardref.cli import main
from cardref.evidence import RecentFrames
from cardref.exporting import export_to
from cardref.exports.corrected_frames import CLASSES
from cardref.exports.documents import as_csv, as_json_lines, as_record
from cardref.exports.movies import Annotator, write_annotated
from cardref.exports.report import report
from cardref.highlights.footage import from_jpeg
from cardref.reviews.corrected import corrected_views
from cardref.saved.library import new_info
from cardref.settings import Settings
from cardref.shapes import Declared, OpenViewJson
from referee.cards import A, B, card
from referee.corrections import AddEvent, FixCard, Overrule
from referee.errors import BadInput
from referee.events import Blind, Face, See, TwoHands
from referee.verdicts import Kind, Verdict
from tests.club.playing import played, won_by
from tests.live.scripted import ROUND, felt
from tests.review.saving import reviewed
from vision.drawing import marking
from vision.media.frames import ImageFrame
from vision.media.video import Video
from vision.view import HeldView, News, TableView


def foul_of(game):
    return next(verdict for verdict in game.judgement.verdicts if verdict.kind is Kind.ILLEGAL)


@pytest.mark.parametrize("name", ["=1+1", "+1", "-1", "@SUM(A1)", "＝1+1", "x;=1+1", 'x;"=1+1'])
def test_no_cell_can_run_as_a_formula(library, video, name):
    text = as_csv(reviewed(library, video, names={"A": name}))
    assert text.startswith('\ufeff"t","kind"')
    for delimiter in ",;":
        cells = [cell for row in csv.reader(io.StringIO(text), delimiter=delimiter) for cell in row]
        assert any(name[-2:] in cell for cell in cells)
        assert not [cell for cell in cells if cell.lstrip('" ').startswith(("=", "+", "-", "@", "＝"))]


@pytest.mark.parametrize("correction", ["none", "overrule", "fix", "waive"])
def test_the_record_is_judged_to_the_same_verdicts(library, video, tmp_path, capsys, correction):
    def calls(lines):
        fields = ("t", "kind", "player", "card", "pile", "rule")
        return [[json.loads(line).get(name) for name in fields] for line in lines.splitlines()]

    game = reviewed(library, video)
    if correction == "waive":
        game.change_settings(game.settings.changed(silenced=["rank"]))
        assert "Not enforced: rank" in report(game)
    elif correction != "none":
        game.correct(Overrule(foul_of(game).id) if correction == "overrule" else FixCard("jack", card("5S")))
    (tmp_path / "match.game").write_text(as_record(game), encoding="utf-8")
    assert main(["judge", "match.game", "--json"]) == 0
    assert calls(capsys.readouterr().out) == calls(as_json_lines(game)) != []


def test_every_export_gives_the_declared_result_and_marks_it(library):
    game = played(library, won_by(A))
    game.update(declared=Declared(winner=B))
    lines = [json.loads(line) for line in as_json_lines(game).splitlines()]
    rows = csv.DictReader(io.StringIO(as_csv(game)))
    assert [(each["player"], each["declared"]) for each in lines if each["kind"] == "game_over"] == [
        ("B", True)
    ]
    assert [(row["name"], row["declared"]) for row in rows if row["kind"] == "game_over"] == [("Bob", "True")]
    assert "Bob won, as declared" in report(game) and "Ann wins" not in report(game)


def test_every_export_lists_what_was_not_judged(library, video):
    game = reviewed(library, video, (*ROUND, Blind(4, 4.8, "the lamp went out", id="dark")))
    [gap] = (line for line in map(json.loads, as_json_lines(game).splitlines()) if line["kind"] == "unjudged")
    assert (gap["t"], gap["until"]) == (4, 4.8)
    assert all("the lamp went out" in export(game) for export in (as_json_lines, as_csv, report))


def test_the_report_reads_a_game_as_often_for_many_fouls_as_for_few(library, monkeypatch):
    def readings(fouls):
        clumsy = (TwoHands(5 + 3 * n, A, id=str(n)) for n in range(fouls))
        game = library.add(new_info(Settings(), "Clumsy", finished=True), [*ROUND, *clumsy])
        spies = {name: Mock(wraps=getattr(game, name)) for name in ("report", "each_view")}
        vars(game).update(spies)
        assert report(game).count("<img") == fouls + 1
        return [spy.call_count for spy in spies.values()]

    assert readings(1) == readings(5)


def test_one_export_goes_to_the_very_path_and_those_of_each_call_to_a_folder(library, video, tmp_path):
    game = reviewed(library, video)
    assert export_to(game, "csv", tmp_path / "mine.txt") == [tmp_path / "mine.txt"]
    assert (tmp_path / "mine.txt").read_bytes() == as_csv(game).encode()
    assert [path.parent for path in export_to(game, "clips", tmp_path / "cut")] == [tmp_path / "cut"]
    with pytest.raises(BadInput, match="cannot write"):
        export_to(game, "csv", tmp_path / "no/such/folder.csv")


def test_held_cards_are_named_in_a_review_and_blurred_in_the_evidence_of_live_play(library):
    corners = ((20, 60), (60, 60), (60, 120), (20, 120))
    view = TableView(1, (320, 180), held=(HeldView(corners, card("9H"), player=A),))

    def marked(views):
        game = library.create(Settings(), "Fans", live=False)
        game.record(News(), 2, views)
        Annotator(game).draw(picture := felt(), 1)
        return picture[40:130, :64]

    def detail(veil):
        noise = np.random.default_rng(0).integers(0, 255, (180, 320, 3), np.uint8)
        recent = RecentFrames(veil)
        recent.add(ImageFrame(1, noise), view)
        return from_jpeg(recent.photograph(Verdict(1, Kind.SLAP)))[70:110, 25:55].std()

    assert (marked([OpenViewJson.model_validate(view)]) != marked([])).any()
    assert detail(veil=True) < detail(veil=False) / 3


def test_the_report_needs_nothing_else_and_keeps_text_as_text(library, video):
    page = report(reviewed(library, video, names={"A": "<script>x</script>"}, title="</title><img src=x>"))
    tags = []
    parser = HTMLParser()
    parser.handle_starttag = lambda name, attributes: tags.append((name, dict(attributes)))
    parser.feed(page)
    assert not {"script", "link"} & {name for name, _ in tags}
    assert {each["src"][:5] for _, each in tags if "src" in each} == {"data:"}
    assert "1 foul (&lt;script&gt;x&lt;/script&gt; 1, B 0)" in page


def test_the_annotated_video_shows_the_foul_when_it_happens_and_keeps_its_sound(library, video, tmp_path):
    def foul_colour(t):
        return int((np.abs(marked.frame_at(t).image() - np.array(marking.FOUL)).max(axis=2) < 30).sum())

    write_annotated(
        Annotator(reviewed(library, video)), Video(video), tmp_path / "marked.mp4", lambda share: None
    )
    marked = Video(tmp_path / "marked.mp4")
    assert (marked.codec, marked.sound_codec, len(marked.frame_times())) == ("h264", "aac", 51)
    assert max(foul_colour(1.3), foul_colour(4.5)) < 20
    assert foul_colour(1.4) > 100


def test_an_export_that_is_stopped_leaves_no_file(library, video, tmp_path):
    def stop(share):
        if share > 0.5:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write_annotated(Annotator(reviewed(library, video)), Video(video), tmp_path / "marked.mp4", stop)
    assert not list(tmp_path.glob("marked*"))


def test_a_corrected_card_shows_until_its_pile_changes(library, video):
    def shown(name, t):
        view = [view for view in corrected_views(game) if view.t <= t][-1]
        return next(pile.card or pile.state for pile in view.piles if pile.name == name)

    game = reviewed(library, video)
    game.correct(FixCard("jack", card("JH")))
    game.correct(AddEvent(See(4.2, "A1", Face.DOWN, id="seen")))
    assert [shown("C1", t) for t in (2.5, 2.8, 3.5)] == ["TD", "JH", "QD"]
    assert [shown("A1", t) for t in (4.1, 4.2)] == ["5H", "face_down"]


def test_corrected_frames_export_as_an_ultralytics_dataset(library, video, tmp_path, capsys):
    game = reviewed(library, video)
    assert main(["dataset", "cards"]) == 2
    game.correct(FixCard("jack", card("JH")))
    assert main(["dataset", "cards"]) == 0

    _in_its_row, labels = sorted((tmp_path / "cards/labels/train").iterdir())
    rows = [line.split() for line in labels.read_text(encoding="ascii").splitlines()]
    boxes = {CLASSES[int(number)]: [float(each) for each in box] for number, *box in rows}
    assert boxes["JH"] == pytest.approx([0.42, 0.5, 0.08, 0.2], abs=0.006)
    assert "JS" not in boxes and "5H" in boxes
    jpeg = (tmp_path / "cards/images/train" / labels.name).with_suffix(".jpg").read_bytes()
    assert cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR).shape == (180, 320, 3)
    description = (tmp_path / "cards/data.yaml").read_text(encoding="ascii")
    assert "val: images/train" in description and '51: "KS"' in description

    assert main(["dataset", "cards"]) == 2
    assert "is not empty" in capsys.readouterr().err
