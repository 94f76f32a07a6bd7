"""stetho exam"""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from stetho.cli import options
from stetho.cli.group import say
from stetho.errors import ChoiceError, StethoError
from stetho.findings import MODES

if TYPE_CHECKING:
    from stetho.records.exam import Exam


@click.command("exam")
@click.option(
    "--protocol", metavar="NAME_OR_FILE", help="heart, lungs, both, or your own YAML.  [default: heart]"
)
@click.option("--mode", type=click.Choice(MODES), hidden=True)
@click.option("--patient", metavar="ID", help="Shown in the report, and never in a file name.")
@click.option("--name", metavar="TEXT", help="The patient's.")
@click.option("--age", metavar="AGE", help='In years, or such as "18 months".')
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
    name: str | None,
    age: str | None,
    out: Path | None,
    resume: Path | None,
    play: str | None,
    export: Path | None,
    formats: tuple[str, ...],
    as_json: bool,
    **given: Any,
) -> None:
    """Be guided through an examination, and get its report."""
    from stetho.cli.running import Run, ask_for_input
    from stetho.files.storage import timestamp
    from stetho.findings import DEFAULT_MODE
    from stetho.hardware.portaudio import library_messages_hidden
    from stetho.live.inputs import Input
    from stetho.live.session import Session
    from stetho.live.startup import warm_up
    from stetho.records.exam import Exam, held
    from stetho.records.patient import Patient
    from stetho.records.protocol import find_protocol
    from stetho.sinks.recorder import DEFAULT_FOLDER

    if resume and (protocol or mode or patient or name or age or out):
        raise ChoiceError(
            "--resume takes the protocol, the patient and the folder from the examination itself"
        )
    options.check_export(export, formats)
    who = Patient.typed(patient or "", name or "", age or "")
    folder = resume or out or DEFAULT_FOLDER / f"exam_{timestamp()}"

    def read() -> Exam:
        return (
            Exam.open(folder)
            if resume
            else Exam.plan(folder, find_protocol(protocol or mode or DEFAULT_MODE), *who)
        )

    if (planned := read()).simulated:
        raise StethoError(f"{folder} is a simulated patient's, so real sound cannot be added to it")
    for needed in {site.mode for site in planned.protocol.sites}:
        warm_up(needed, None, say)
    with library_messages_hidden():
        source, profile = Input(ask_for_input, **given).open(for_ears=play is not None)
        with source, held(folder):
            exam, session = (
                read(),
                Session(source, profile=profile),
            )  # again, now that nobody else can change it
            _list_with_the_records(folder)
            run = Run(session, as_json, play)
            run.lines.shows_sound, run.is_storing = False, True
            session.examine(
                exam, (lambda message: None) if run.on_screen else run.lines.send, attended=run.has_keys
            )
            run.go()
            run.finish([_conclude(exam, export, formats, run.failures)])


def _list_with_the_records(folder: Path) -> None:
    from stetho.records import places

    try:
        places.remember(places.holding(folder), places.records_folder())
    except StethoError as error:
        say(f"The app and `stetho records` will not list this examination: {error}.")


def _conclude(
    exam: "Exam", export: Path | None, formats: tuple[str, ...], failures: list[str]
) -> dict[str, Any]:
    """Writes the report and the exports, and gives the last message. The result is told even if they fail."""
    from stetho.files.storage import unused_sibling, write_new
    from stetho.present import wording
    from stetho.records.exports import Exports
    from stetho.records.visit import Visit
    from stetho.web.report import report_page

    visit, report = Visit.of_exam(exam), None
    lines = [
        *(one.headline for one in visit.findings),
        *[wording.DOES_NOT_RULE_OUT] * visit.any_absent,
        *visit.remarks,
        *visit.faults,
    ]
    if any(result.takes or result.skipped for result in visit.results):
        try:
            write_new(path := unused_sibling(exam.folder / "report.html"), report_page(visit))
            report = str(path)
            if export:
                with Exports(export, formats) as exports:
                    exports.add(visit)
        except StethoError as error:
            failures.append(str(error))
    lines += [f"The report to send: {report}"] * bool(report)
    lines += [f"To go on: stetho exam --resume {exam.folder}"] * (not visit.complete)
    verdicts = {finding.name: finding.verdict for finding in visit.findings}
    result = {"folder": str(exam.folder), "complete": visit.complete, "verdicts": verdicts, "report": report}
    return {"type": "exam", **result, "text": "\n".join(lines)}
