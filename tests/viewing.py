"""Examinations to look at, and what the viewer shows of them."""

import re

from playwright.sync_api import expect

from stetho.recordings import analyze
from stetho.records.library import Library
from stetho.records.patient import Patient
from stetho.records.protocol import find_protocol
from support import save


def examination(records, protocol, sounds, patient=("K-17", "A <b>name</b>", "7 years")):
    exam = Library(records).plan(find_protocol(protocol), Patient(*patient))
    exam.folder.mkdir(parents=True)
    for number, sound in enumerate(sounds):
        path = save(exam.next_take(number), sound)
        exam.add_take(number, path, analyze(path, exam.protocol.sites[number].mode))
    exam.save()
    return exam


def times_in(locator):
    """Each time such as 3:20.5 in its text, in seconds, once the page has drawn."""
    locator.evaluate("() => new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)))")
    return [
        60 * int(minutes) + float(seconds)
        for minutes, seconds in re.findall(r"(\d+):([\d.]*\d)", locator.inner_text())
    ]


def view_s(viewer):
    return times_in(viewer.locator(".place"))[:2]


def selection_s(viewer):
    expect(viewer.locator(".said strong")).to_be_visible()
    return times_in(viewer.locator(".said"))[:2]


def player(viewer):
    """What is playing, once it has begun."""
    return viewer.locator(".viewer > audio").evaluate(
        """async (audio) => {
          while (!audio.currentTime) await new Promise(requestAnimationFrame);
          return { length_s: audio.duration, speed: audio.playbackRate, loops: audio.loop };
        }"""
    )
