"""Changes of sensor, codec and gain, of kinds that training never uses."""

import io
from collections.abc import Callable
from functools import partial

import av
import numpy as np
from scipy.signal import firwin2, oaconvolve

from stetho.arrays import Floats
from stetho.sources.pcm import quantised
from stetho_lab.datasets.audio import resampled

Sound = tuple[Floats, int]


def _filtered(gains_db: dict[int, float], samples: Floats, rate: int) -> Sound:
    hz = np.linspace(0, rate / 2, 513)
    taps = firwin2(255, hz, 10 ** (np.interp(hz, list(gains_db), list(gains_db.values())) / 20), fs=rate)
    return quantised(0.5 * oaconvolve(samples, taps, "same").astype(np.float32), 2), rate


def _quiet(samples: Floats, rate: int) -> Sound:
    return quantised(-samples * 10 ** (-30 / 20), 2), rate


def _coded(container: str, codec: str, bit_rate: int, samples: Floats, rate: int) -> Sound:
    coded_rate, file = 16_000, io.BytesIO()
    frame = av.AudioFrame.from_ndarray(0.7 * resampled(samples, rate, coded_rate)[None], "flt", "mono")
    frame.rate = coded_rate
    with av.open(file, "w", container) as output:
        stream = output.add_stream(codec, coded_rate, layout="mono", bit_rate=bit_rate)
        output.mux([*stream.encode(frame), *stream.encode(None)])  # type: ignore[union-attr, arg-type]
    with av.open(io.BytesIO(file.getvalue())) as coded:
        frames = list(coded.decode(audio=0))  # type: ignore[union-attr]
    return np.concatenate([frame.to_ndarray()[0] for frame in frames]), frames[0].rate


DISTORTIONS: dict[str, Callable[[Floats, int], Sound]] = {
    "resonant tube": partial(
        _filtered, {0: -6, 70: 0, 130: -12, 210: 3, 300: -12, 420: 0, 560: -15, 800: -6, 2000: -20}
    ),
    "phone-like tilt": partial(_filtered, {0: -40, 50: -24, 100: -12, 200: -3, 400: 3, 2000: 6}),
    "30 dB quieter, inverted": _quiet,
    "MP3 at 32 kbit/s": partial(_coded, "mp3", "libmp3lame", 32_000),
    "AAC at 32 kbit/s": partial(_coded, "ipod", "aac", 32_000),
}
