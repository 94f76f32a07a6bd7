"""The names that programs and notebooks use. The sound is simulated."""

import inspect
import io
import json
import os
import shutil
import sys
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import stetho
from stetho import StethoError
from support import heart, joined, pcm, python, save


@pytest.fixture
def pyplot():
    from matplotlib import pyplot

    pyplot.switch_backend("agg")
    yield pyplot
    pyplot.close("all")


def test_a_path_an_open_file_and_an_array_give_one_summary(plain):
    path, expected = plain["murmur"], replace(stetho.analyze(plain["murmur"]), file=None)
    samples, rate = stetho.load(path)
    with path.open("rb") as file:
        assert stetho.analyze(file) == replace(expected, file=str(path)) and not file.closed
    for sound in (samples, samples.tolist(), np.rint(samples * 32768).astype("i2"), samples[:, None]):
        assert stetho.analyze(sound, rate=rate) == expected
    for sound in (io.BytesIO(path.read_bytes()), path.read_bytes(), (samples, rate)):
        assert stetho.analyze(sound) == expected
    assert (
        stetho.Summary.from_dict(json.loads(json.dumps(stetho.analyze(samples, rate=rate).to_dict())))
        == expected
    )


def test_many_come_in_order_and_a_bad_file_is_named(plain, tmp_path, capsys):
    for number, kind in enumerate(["murmur", "clear heart"] * 3):
        shutil.copy(plain[kind], tmp_path / f"{number}.wav")
    (tmp_path / "2.wav").write_text("not sound")
    with pytest.raises(StethoError, match=r"2\.wav: not an audio"):
        list(stetho.analyze_many(tmp_path, jobs=1))
    assert not capsys.readouterr().err
    table = stetho.summary_table(stetho.analyze_many(tmp_path, jobs=1, errors="return", progress=True))
    assert "6/6" in capsys.readouterr().err
    assert table.file.tolist() == [str(tmp_path / f"{number}.wav") for number in range(6)]
    assert table.murmur_verdict.fillna("").tolist() == [
        "present",
        "absent",
        "",
        "absent",
        "present",
        "absent",
    ]
    assert table.error.notna().tolist() == [number == 2 for number in range(6)]
    in_workers = python(
        f"import stetho; print([getattr(one, 'heart_rate_bpm', 0) for one in "
        f"stetho.analyze_many({str(tmp_path)!r}, jobs=2, errors='return')])"
    )
    assert json.loads(in_workers.stdout) == table.heart_rate_bpm.fillna(0).tolist()


def test_beats_hold_the_sure_intervals_and_none_across_a_lift():
    summary = stetho.analyze(joined(heart("murmur", bpm=78), heart(bpm=84, seed=1)), rate=4000)
    beats = summary.beats()
    timed = beats.dropna()
    assert beats.s1_start_s.tolist() == [event.start_s for event in summary.events if event.type == "S1"]
    assert timed.interval_s.tolist() == [length for run in summary.beat_intervals_s for length in run]
    assert np.allclose(timed.systole_s + timed.diastole_s, timed.interval_s) and timed.interval_s.max() < 1
    first, second = timed[timed.s1_start_s < 12], timed[timed.s1_start_s > 12]
    assert (first.rate_bpm.median(), second.rate_bpm.median()) == pytest.approx((78, 84), abs=2.5)
    assert first.murmur_marked.mean() > 0.8 and not second.murmur_marked.any()


def test_tables_of_nothing_keep_their_columns_and_both_modes_get_rows(plain):
    silent, both = stetho.analyze(np.zeros(8000), rate=4000), stetho.analyze(plain["wheeze"], "both")
    assert silent.beats().empty and silent.beats().interval_s.dtype == float
    assert stetho.event_table(silent).start_s.empty and stetho.summary_table([]).file.empty
    assert np.isnan(stetho.summary_table(silent).heart_rate_bpm[0])
    assert stetho.summary_table([both])["mode"].tolist() == ["heart", "lung"]
    assert (stetho.event_table(both).query("type == 'wheeze'").pitch_hz > 100).all()
    with pytest.raises(StethoError, match='mode="heart"'):
        both["lung"].beats()


def test_a_plot_has_its_verdict_marks_and_labelled_axes(plain, pyplot):
    wave, marks, spectrogram, scale = stetho.plot(plain["murmur"], start_s=2, end_s=6).axes
    assert "murmur.wav: murmur heard" in wave.get_title("left") and wave.get_xlim() == (2, 6)
    assert [len(kind.get_paths()) >= 4 for kind in marks.collections] == [True] * 3
    assert all(axes.get_ylabel() for axes in (wave, spectrogram, scale)) and spectrogram.get_xlabel()
    samples = heart()
    summaries = stetho.analyze(samples, "both", rate=4000)
    samples[:] = 0
    figure = stetho.plot(summaries)
    figure.savefig(io.BytesIO())
    assert "does not rule out" in figure.axes[0].get_title("left").replace("\n", " ")
    assert figure.axes[0].get_ylim()[1] > 0.1


def test_an_array_too_long_for_its_summary_to_hold_is_still_plotted(pyplot):
    samples = np.pad(heart(), (0, 600 * 4000))
    assert stetho.analyze(samples, rate=4000).sound is None
    assert stetho.plot(samples, rate=4000).axes[0].get_xlim() == (0, 612)


def test_a_summary_shows_itself_whatever_became_of_its_file(tmp_path):
    (path := tmp_path / "a&b.raw").write_bytes(pcm(heart("murmur")))
    summary = stetho.analyze(path, rate=4000, format="s16le")
    assert "<stetho-viewer" in summary._repr_html_() and "a&b" not in summary._repr_html_()
    path.unlink()
    assert "murmur heard" in summary._repr_html_() and "<stetho-viewer" not in summary._repr_html_()


def test_an_update_is_plain_data():
    update = stetho.Analyzer("both").push(heart("murmur"))
    plain = json.loads(json.dumps(update.to_dict()))
    assert (plain["type"], plain["findings"]["murmur"]["verdict"]) == ("update", "present")
    assert plain["events"][0] == update.events[0].to_dict() and plain["beside"][0]["mode"] == "lung"


@pytest.mark.unix
def test_listening_to_a_board_gives_updates_and_then_a_summary():
    board, port = os.openpty()
    with stetho.listen(serial=os.ttyname(port), rate=4000, format="s16le", duration_s=0.25) as updates:
        os.write(board, pcm(heart()[:1500]))
        assert [update.to_dict()["time_s"] for update in updates][-1] == 0.25
    os.close(board), os.close(port)
    assert updates.summary().duration_s == 0.25
    with pytest.raises(StethoError, match="closed"):
        next(updates)


def test_every_name_is_listed_and_documented_and_none_is_loaded_early():
    assert set(dir(stetho)) == {*stetho.__all__, "__version__"}
    for name in stetho.__all__:
        value = getattr(stetho, name)
        assert value.__doc__ and not value.__doc__.startswith(f"{name}("), name
        members = vars(value).items() if inspect.isclass(value) else ()
        own = {key: one for key, one in members if inspect.isfunction(one) or isinstance(one, property)}
        assert [key for key, one in own.items() if key[0] != "_" and not one.__doc__] == [], name
    heavy = "{'numpy', 'pandas', 'matplotlib', 'tqdm'} & sys.modules.keys()"
    loaded = python(
        f"import sys, stetho; print({heavy}); [getattr(stetho, n) for n in dir(stetho)]; print({heavy})"
    )
    assert loaded.stdout.splitlines() == ["set()", "{'numpy'}"]


def test_without_the_extra_the_message_names_it(plain, monkeypatch):
    summary = stetho.analyze(plain["murmur"])
    for package in ("pandas", "matplotlib"):
        monkeypatch.setitem(sys.modules, package, None)
    for call in (stetho.Summary.beats, stetho.plot, stetho.summary_table):
        with pytest.raises(StethoError, match=r"pip install .*\[notebook\]"):
            call(summary)


SOUND = np.zeros(4000)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: stetho.analyze(SOUND), "rate=4000"),
        (lambda: stetho.analyze(SOUND, 4000), "rate=4000"),
        (lambda: stetho.analyze(None), "a path, an open binary file, or an array"),
        (lambda: stetho.analyze(["a.wav", "b.wav"]), "analyze_many"),
        (lambda: stetho.analyze(io.StringIO("a")), "'rb'"),
        (lambda: stetho.analyze(SOUND, "lungs", rate=4000), "'lung'"),
        (lambda: stetho.analyze(SOUND, rate=4000, channel=0), "counted from 1"),
        (lambda: stetho.analyze_many([SOUND]), "for an array, use analyze"),
        (lambda: stetho.plot(SOUND, rate=4000, start_s=5), "in the 1 s of sound"),
        (lambda: stetho.plot(stetho.Analyzer().summary()), "pass the samples"),
        (lambda: stetho.summary_table(["a.wav"]), "from stetho.analyze"),
    ],
)
def test_a_wrong_argument_is_told_what_to_pass(call, words):
    with pytest.raises(StethoError, match=words):
        call()


def test_load_does_not_pass_for_resampling(tmp_path):
    with pytest.raises(StethoError, match="nothing is resampled"):
        stetho.load(save(tmp_path / "a.wav", SOUND), rate=8000)


ODD = [
    None,
    True,
    -1,
    2.5,
    float("nan"),
    "",
    "x",
    b"x",
    [],
    [[1], []],
    ["x"],
    (1, 2),
    {},
    {1},
    np.ones((2, 2, 2)),
    len,
]


@pytest.mark.parametrize("name", ["analyze", "load", "plot", "analyze_many", "summary_table", "event_table"])
@given(st.data())
def test_no_argument_gives_a_raw_error(name, pyplot, plain, data):
    call = getattr(stetho, name)
    first, *others = inspect.signature(call).parameters
    odd = {data.draw(st.sampled_from([first, *others])): data.draw(st.sampled_from(ODD))}
    try:
        result = call(**{first: plain["murmur"]} | odd)
        list(result) if inspect.isgenerator(result) else pyplot.close("all")
    except StethoError as error:
        assert len(str(error)) > 20
