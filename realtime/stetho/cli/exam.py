"""stetho exam"""

from pathlib import Path
from typing import Any

import click

from stetho.cli import options
from stetho.errors import ChoiceError
from stetho.findings import MODES


@click.command("exam")
@click.option(
    "--protocol", metavar="NAME_OR_FILE", help="heart, lungs, both, or your own YAML.  [default: heart]"
)
@click.option("--mode", type=click.Choice(MODES), hidden=True)
@click.option("--patient", metavar="LABEL", help="Shown in the report, and never in a file name.")
@click.option(
    "--out", type=click.Path(file_okay=False, path_type=Path), help="A new folder.  [default: in recordings/]"
)
@click.option(
    "--resume", type=click.Path(path_type=Path), metavar="FOLDER", help="Go on with an examination."
)
@options.device_or_pipe
@options.play
@options.export
@options.refused_model
@options.as_json
def command(
    protocol: str | None,
    mode: str | None,
    patient: str | None,
    out: Path | None,
    resume: Path | None,
    play: str | None,
    export: Path | None,
    formats: tuple[str, ...],
    as_json: bool,
    **given: Any,
) -> None:
    """Be guided through an examination, and get its report."""
    from stetho.cli.guided import GuidedSession
    from stetho.cli.inputs import Input
    from stetho.cli.session import Session
    from stetho.cli.startup import ready_model
    from stetho.files.storage import check_unused, timestamp, unused_sibling, write_new
    from stetho.hardware.portaudio import library_messages_hidden
    from stetho.present import wording
    from stetho.records.exam import Exam
    from stetho.records.exports import Exports
    from stetho.records.protocol import find_protocol
    from stetho.records.visit import Visit
    from stetho.sinks.recorder import DEFAULT_FOLDER
    from stetho.web.report import report_page

    if resume and (protocol or mode or patient or out):
        raise ChoiceError(
            "--resume takes the protocol, the patient and the folder from the examination itself"
        )
    if formats and not export:
        raise ChoiceError("--as goes with --export FOLDER")
    if export:
        check_unused(export)
    if resume:
        exam = Exam.open(resume)
    else:
        exam = Exam.plan(
            out or DEFAULT_FOLDER / f"exam_{timestamp()}",
            find_protocol(protocol or mode or "heart"),
            patient or "",
        )
    models = [ready_model(name) for name in {site.mode for site in exam.protocol.sites}]
    with library_messages_hidden():
        source, profile = Input(**given).open(for_ears=play is not None)
        with source:
            session = Session(source, models[0], as_json)
            session.pipeline.profile = profile
            session.play(play)
            exam.devices += [source.name] * (source.name not in exam.devices)
            exam.save()
            guided = GuidedSession(session, exam)
            guided.run()

    visit, report, notes = Visit.of_exam(exam), None, list(filter(None, [guided.guide.failure]))
    if any(record.done for record in exam.records) and not notes:
        report = unused_sibling(exam.folder / "report.html")
        write_new(report, report_page(visit))
    complete = all(record.done for record in exam.records)
    lines = [
        *(finding.headline for finding in visit.findings),
        *[wording.DOES_NOT_RULE_OUT] * visit.any_absent,
    ]
    lines += [f"The report to send: {report}"] * bool(report)
    lines += [f"To go on: stetho exam --resume {exam.folder}"] * (not complete)
    verdicts = {finding.name: finding.verdict for finding in visit.findings}
    result = {
        "folder": str(exam.folder),
        "complete": complete,
        "verdicts": verdicts,
        "report": report and str(report),
    }
    session.finish([{"type": "exam", **result, "text": "\n".join(lines)}], notes)
    if export and report:
        with Exports(export, formats) as exports:
            exports.add(visit)
    raise SystemExit(bool(notes))
