"""Examinations on disk, made without listening."""

from datetime import datetime, timedelta
from functools import cache

from stetho.records.exam import Exam
from stetho.records.protocol import find_protocol
from support import heart, save, summary_of

CLEAR, MURMUR, UNFINISHED = ("normal",) * 4, ("normal",) * 3 + ("murmur",), ("normal",) * 2


@cache
def _take(kind):
    return heart(kind), summary_of(heart(kind))


def examined(folder, patient="A-1", kinds=CLEAR, days_ago=0, note="", **about):
    """A heart examination whose first sites sound like `kinds`."""
    exam = Exam.plan(folder, find_protocol("heart"), patient)
    exam.started = (datetime.now().astimezone() - timedelta(days_ago)).isoformat()
    exam.records[0].notes += [note] * bool(note)
    vars(exam).update(about)
    exam.save()
    for number, (sound, summary) in enumerate(map(_take, kinds)):
        exam.add_take(number, save(exam.next_take(number), sound), summary)
    exam.save()
    return folder


def files_of(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.name != ".lock"}
