"""`cardref doctor` and `cardref replay`."""

from pathlib import Path
from typing import Annotated

import typer

from cardref.commands.serving import say
from cardref.commands.shared_options import GameOption, JsonOption, RuleOption, print_verdicts
from cardref.commands.watch import SourceArgument
from referee.errors import BadInput


def doctor(
    source: SourceArgument = None,
    game: GameOption = None,
    rule: RuleOption = None,
    report: Annotated[
        Path | None, typer.Option(metavar="FILE.zip", help="Write what a bug report needs. Nothing is sent.")
    ] = None,
    with_video: Annotated[
        bool, typer.Option("--with-video", help="Let the report hold a picture and a few seconds of video.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Check the install, the camera and the table."""
    from cardref.doctor.installation import check_installation

    if report and (report.suffix.lower() != ".zip" or not report.absolute().parent.is_dir()):
        raise BadInput(f"{report} must end in .zip, in a folder that exists")
    findings = check_installation()
    for finding in findings:
        print(finding.model_dump_json() if as_json else finding.line(), flush=True)
    if any(finding.cure for finding in findings if finding.topic == "install"):
        raise BadInput("nothing more can be checked until the install is mended")

    from cardref.commands.examining import examine

    examine(source, game, rule, findings, report, with_video=with_video, as_json=as_json)


def replay(
    report: Annotated[Path, typer.Argument(metavar="REPORT.zip", readable=False)], as_json: JsonOption = False
) -> None:
    """Follow a report's game again, from what its camera saw."""
    from cardref.doctor.replaying import replay_report

    replayed = replay_report(report)
    print_verdicts(replayed.verdicts, as_json=as_json)
    say("\n".join(replayed.lines()))
