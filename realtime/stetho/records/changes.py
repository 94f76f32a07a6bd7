"""What can be done to an examination afterwards. Each step can be taken back, and none deletes anything."""

from datetime import datetime
from pathlib import Path

from stetho.errors import StethoError
from stetho.files.storage import explained, unused_sibling
from stetho.records.exam import Exam, held
from stetho.records.patient import Patient
from stetho.records.places import BIN_NAME


def correct(folder: Path, patient: Patient) -> None:
    """A report in the folder names the wrong person from now on, so its own name must say so."""
    with held(folder), explained(folder):
        exam = Exam.open(folder)
        if patient.identified() == (exam.patient, exam.name, exam.age):
            return
        until = datetime.now().astimezone().isoformat(timespec="seconds")
        exam.corrections.append({"patient": exam.patient, "name": exam.name, "age": exam.age, "until": until})
        exam.patient, exam.name, exam.age = patient
        exam.save()
        for report in list(folder.glob("report*.html")):
            report.rename(unused_sibling(report.with_name(f"outdated-{report.name}")))


def _move(folder: Path, parent: Path) -> Path:
    with held(folder):
        pass  # only to see that it is free: Windows cannot move a folder while its lock is open
    with explained(parent):
        parent.mkdir(0o700, exist_ok=True)
        return folder.rename(unused_sibling(parent / folder.name))


def put_in_bin(folder: Path) -> Path:
    """The bin lies beside the examination, so the move is one step on any disk, and a backup takes the bin along."""
    if folder.parent.name == BIN_NAME:
        raise StethoError("that examination is in the bin already")
    return _move(folder, folder.parent / BIN_NAME)


def restore(folder: Path) -> Path:
    """To where it was. If its name has been taken since, it gets a number."""
    if folder.parent.name != BIN_NAME:
        raise StethoError("that examination is not in the bin")
    return _move(folder, folder.parent.parent)
