"""Preprocessing and features, on tones whose answers are known."""

import numpy as np
import pytest

from stetho_lab.studies.config import load_study
from stetho_lab.studies.fitted import scores_of_findings
from stetho_lab.studies.pictures import pictures_of
from stetho_lab.studies.preprocess import segments_of
from stetho_lab.studies.settings import Preprocess
from stetho_lab.studies.vectors import named_vectors


def tone(hz, seconds, rate):
    return np.sin(2 * np.pi * hz * np.arange(seconds * rate) / rate).astype("f4")


def test_the_36_features_of_a_tone():
    row = load_study("heart-classical").tasks["abnormal"]["svm"]
    segments, rate = segments_of(0.2 * tone(110, 7, 8000) + tone(800, 7, 8000) / 10, 8000, row.preprocess)
    found = {name: values[1] for name, values in named_vectors(segments, rate, row.features).items()}
    assert (segments.shape, len(found)) == ((2, 6000), 36)
    assert found["crest factor"] == pytest.approx(2**0.5, rel=0.02)  # so the bandpass took out 800 Hz
    assert found["zero-crossing rate"] == pytest.approx(220 / 2000, rel=0.01)
    assert found["dominant frequency"] == pytest.approx(110, abs=8)


def test_the_steps_trim_and_set_the_loudness():
    sound = np.concatenate([np.zeros(16_000, "f4"), 0.01 * tone(300, 6, 8000)])
    (segment,), rate = segments_of(
        sound, 8000, load_study("lung-ablation").tasks["pooled-sounds"]["all-steps"].preprocess
    )
    assert (rate, len(segment)) == (4000, 20_000)
    assert segment.std() == pytest.approx(0.1, rel=0.03)
    assert np.array_equal(segments_of(sound, 8000, Preprocess())[0], [sound])


def test_a_segment_is_centred_on_each_marked_event():
    segments, _ = segments_of(
        np.arange(10_000, dtype="f4"), 1000, Preprocess(segment_s=2), [(4, 5), (9.5, 10)]
    )
    assert segments[:, 0].tolist() == [3500, 8000]


def _log(hz):
    return np.log(hz / 50) / np.log(40)


HEIGHT_OF_A_TONE = {
    "spectrogram": lambda hz: (hz - 50) / 1950,
    "mel": lambda hz: (hz - 50) / 1625,  # Slaney's scale is straight below 1 kHz
    "log-mel": lambda hz: (hz - 50) / 1625,
    "scalogram": _log,
    "constant-q": _log,
    "gammatone": lambda hz: np.log((229 + hz) / 279) / np.log(2229 / 279),
}


@pytest.mark.parametrize(("kind", "height"), HEIGHT_OF_A_TONE.items())
def test_each_picture_puts_tones_at_their_time_and_pitch(kind, height):
    settings = load_study("lung-representations").tasks["disease"][kind].features
    (picture,) = pictures_of(
        np.concatenate([tone(200, 2, 16_000), tone(900, 2, 16_000)])[None], 16_000, settings
    )
    assert (picture.shape, picture.min(), picture.max()) == ((32, 32), 0, 1)
    for column, hz in ((8, 200), (24, 900)):
        assert picture[:, column].argmax() + 0.5 == pytest.approx(32 * height(hz), abs=1.1)


def test_findings_become_classes():
    exclusive, overlapping = np.array([[0, 0], [1, 0], [0, 1]]), np.array([[0, 0], [1, 0], [1, 1]])
    assert scores_of_findings(np.array([[0.1, 0.2], [0.45, 0.3]]), exclusive) == pytest.approx(
        np.array([[0.7, 0.1, 0.2], [0.25, 0.45, 0.3]])
    )
    assert scores_of_findings(np.array([[0.1, 0.2], [0.9, 0.3], [0.9, 0.8]]), overlapping).argmax(
        axis=1
    ).tolist() == [0, 1, 2]
