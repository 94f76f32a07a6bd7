"""The viewer by itself, as a notebook or a lab page embeds it."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import expect

import stetho
from browsing import check_accessible
from stetho.records.excerpt import chosen_spans
from stetho.results import Event, Finding, Placement, Summary
from stetho.web.viewer import viewer_html, viewer_script
from support import heart
from viewing import player, selection_s, view_s

RATE = 4000
# The pitch of what leaves the player, once it has filled the analyser twice over.
HEARD_HZ = """async (audio) => {
  const context = new AudioContext({ sampleRate: 8000 });
  const analyser = new AnalyserNode(context, { fftSize: 4096, smoothingTimeConstant: 0 });
  context.createMediaElementSource(audio).connect(analyser).connect(context.destination);
  while (context.currentTime < 1.2) await new Promise(requestAnimationFrame);
  const levels = new Float32Array(2048);
  analyser.getFloatFrequencyData(levels);
  return (levels.indexOf(Math.max(...levels)) * 8000) / 4096;
}"""


def tone(hz, length_s):
    return 0.3 * np.sin(2 * np.pi * hz * np.arange(length_s * RATE) / RATE).astype("f4")


def made_up(mode, length_s, events, placements=None):
    findings = {event.type: Finding("present", 0.95) for event in events}
    placements = placements or [Placement(0, length_s, length_s, 0, findings)]
    return Summary(None, mode, length_s, "good", [], findings, placements, events, "a test")


@pytest.fixture
def show(browser):
    problems = []

    def opened(html, width=1000, **options):
        page = browser.new_page(viewport={"width": width, "height": 800}, **options)
        page.on("pageerror", lambda error: problems.append(error.stack))
        page.set_content(
            f'<!doctype html><html lang="en"><title>A</title><main><h1>A</h1>{html}{viewer_script() * 2}'
        )
        return page, page.locator("stetho-viewer")

    yield opened
    for context in browser.contexts:
        context.close()
    assert problems == []


@pytest.fixture(scope="module")
def murmur():
    return stetho.analyze(heart("murmur", 20, bpm=75), rate=RATE)


def test_it_zooms_to_a_beat_measures_and_loops_by_keyboard(show, murmur):
    page, viewer = show(viewer_html(murmur))
    viewer.get_by_role("application").press("b")
    start_s, end_s = selection_s(viewer)
    assert start_s in [round(event.start_s, 3) for event in murmur.events if event.type == "S1"]
    assert end_s - start_s == pytest.approx(0.8, abs=0.08) and np.ptp(view_s(viewer)) < 1.2
    expect(viewer.locator(".said")).to_contain_text(f"{60 / (end_s - start_s):.0f} a minute")
    expect(viewer.locator(".shade", has_text="S2")).to_have_count(1)
    for key in ["Shift+ArrowLeft"] * 10 + ["l", "s", "s", "Space"]:
        page.keyboard.press(key)
    length_s = np.ptp(selection_s(viewer))
    assert length_s == pytest.approx(0.88 * (end_s - start_s), abs=0.003)
    playing = player(viewer)
    assert (playing["speed"], playing["loops"]) == (0.5, True)
    assert playing["length_s"] / np.ceil(30 / length_s) == pytest.approx(length_s, abs=0.002)
    page.keyboard.press("0")
    assert view_s(viewer) == [0, 20]
    check_accessible(page)


def test_a_drag_measures_what_lies_under_it(show, murmur):
    page, viewer = show(viewer_html(murmur))
    viewer.get_by_label("Show all").click()
    box = viewer.locator(".strip").bounding_box()
    page.mouse.move(box["x"] + 0.5 * box["width"], box["y"] + 30)
    page.mouse.down()
    page.mouse.move(box["x"] + 0.25 * box["width"], box["y"] + 30, steps=3)
    page.mouse.up()
    assert selection_s(viewer) == pytest.approx([5, 10], abs=0.03)


def test_the_pictures_show_a_sound_at_its_time_and_pitch(show):
    sound = np.random.default_rng(0).normal(0, 0.003, 8 * RATE).astype("f4")
    sound[5 * RATE : 6 * RATE] += tone(1000, 1)
    _, viewer = show(viewer_html(made_up("lung", 8, []), (sound, RATE)))
    assert view_s(viewer) == [0, 8]
    width, height, pixels = viewer.locator("canvas").evaluate(
        "c => [c.width, c.height, [...c.getContext('2d').getImageData(0, 0, c.width, c.height).data]]"
    )
    rows, columns = np.nonzero(np.reshape(pixels[::4], (height, width)) > 250)
    assert 8 * np.median(columns) / width == pytest.approx(5.5, abs=0.05)
    assert 1600 - 1500 * np.median(rows) / (height - 1) == pytest.approx(1000, abs=20)
    points = np.array(
        [p.split(",") for p in viewer.locator(".strip path").get_attribute("d")[1:-1].split()], float
    )
    loud_s = 8 * points[np.abs(points[:, 1]) > 50, 0] / points[:, 0].max()
    assert (loud_s.min(), loud_s.max()) == pytest.approx((5, 6), abs=0.03)


def test_each_of_two_overlapping_marks_plays_its_own_sound(show):
    events = [Event("wheeze", 1, 2), Event("crackles", 1.5, 1.8), Event("wheeze", 2, 3)]
    _, viewer = show(viewer_html(made_up("lung", 6, events), (tone(400, 6), RATE)), width=360, has_touch=True)
    for kind, span_s in {"wheeze": [1, 3], "crackles": [1.5, 1.8]}.items():
        viewer.locator(f".lane .mark[data-kind={kind}]").tap()
        assert selection_s(viewer) == span_s
        assert player(viewer)["length_s"] == pytest.approx(np.ptp(span_s), abs=0.2)


@pytest.mark.parametrize("hz", [60, 400])
def test_slowed_sound_keeps_its_pitch(show, hz):
    _, viewer = show(viewer_html(made_up("heart", 20, []), (tone(hz, 20), RATE)))
    viewer.get_by_label("Speed").select_option("0.5")
    viewer.get_by_role("button", name="Play").click()
    assert player(viewer)["speed"] == 0.5
    assert viewer.locator(".viewer > audio").evaluate(HEARD_HZ) == pytest.approx(hz, abs=4)


def test_a_finger_pans_and_measures_on_request(show, murmur):
    page, viewer = show(viewer_html(murmur), width=360, has_touch=True)
    touch = page.context.new_cdp_session(page)

    def swipe():
        y = viewer.locator(".strip").bounding_box()["y"] + 30
        for kind, x in [("touchStart", 300), ("touchMove", 250), ("touchMove", 160), ("touchEnd", None)]:
            touch.send(
                "Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}] if x else []}
            )

    before_s = view_s(viewer)[0]
    swipe()
    assert view_s(viewer)[0] == pytest.approx(before_s + 1, abs=0.11)
    viewer.get_by_role("button", name="Measure").click()
    swipe()
    assert np.ptp(selection_s(viewer)) == pytest.approx(1, abs=0.02)


def test_labels_stay_text_and_have_a_lane_of_their_own(show, murmur):
    label = "'</script><img src=x>&amp;"
    page, viewer = show(viewer_html(replace(murmur, file=label), labelled=[(1, 2, label)]))
    expect(viewer.locator(".lane.given")).to_have_text(f"Labelled: {label}")
    assert page.locator("img").count() == 0


def test_without_scripts_it_is_a_player(show, murmur):
    _, viewer = show(viewer_html(murmur), java_script_enabled=False)
    expect(viewer.locator("audio")).to_be_visible()


@given(st.lists(st.tuples(st.sampled_from(["wheeze", "crackles"]), st.integers(0, 3590)), max_size=12))
def test_every_spell_of_a_finding_is_carried(spells):
    events = sorted((Event(kind, at_s, at_s + 0.5) for kind, at_s in spells), key=lambda event: event.start_s)
    spans = chosen_spans(made_up("lung", 3600, events), 120)
    assert sum(end_s - start_s for start_s, end_s in spans) == 120 and (events or spans == [(0, 120)])
    assert all(any(start_s <= event.start_s < end_s for start_s, end_s in spans) for event in events)


def test_a_rare_finding_is_carried_beside_one_that_fills_the_recording():
    events = [Event("wheeze", at_s, at_s + 2) for at_s in range(0, 3000, 25)] + [
        Event("crackles", 3333, 3333.1)
    ]
    assert any(start_s <= 3333 < end_s for start_s, end_s in chosen_spans(made_up("lung", 3600, events), 120))
