"""The description of a feature front end."""

from dataclasses import dataclass
from numbers import Integral, Real

from stetho.errors import InvalidValueError
from stetho.limits import MAX_RATE_HZ, MIN_RATE_HZ

MAX_FFT = 16_384
MAX_DIRECT_DFT = 2_048


def whole_number(name: str, value: object, lowest: int, highest: int) -> int:
    """Return `value` as an int, or say why it is not one within the limits."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, bool) or not isinstance(value, Integral) or not lowest <= int(value) <= highest:
        raise InvalidValueError(f"{name} must be a whole number from {lowest} to {highest}, not {value!r}")
    return int(value)


def checked_rate(name: str, value: object) -> int:
    return whole_number(name, value, MIN_RATE_HZ, MAX_RATE_HZ)


@dataclass(frozen=True)
class FeatureSpec:
    """How samples become MFCC frames. `window`, `hop` and `n_fft` count samples at `sample_rate`.

    `band_hz` sets both the Butterworth bandpass and the span of the mel bank; None means no filter
    and a bank from zero to half the rate. Band powers below `log_floor` are raised to it.
    """

    sample_rate: int = 4000
    band_hz: tuple[float, float] | None = (20, 1000)
    window: int = 256
    hop: int = 40
    n_fft: int = 256
    n_mels: int = 40
    n_mfcc: int = 13
    log_floor: float = 1e-10

    def __post_init__(self) -> None:
        self._settle("sample_rate", MIN_RATE_HZ, MAX_RATE_HZ)
        self._settle("n_fft", 4, MAX_FFT)
        self._settle("window", 2, self.n_fft, " (it cannot exceed n_fft)")
        self._settle("hop", 1, MAX_FFT)
        self._settle("n_mels", 1, 512)
        self._settle("n_mfcc", 1, self.n_mels, " (it cannot exceed n_mels)")
        if self.n_fft > MAX_DIRECT_DFT and self.n_fft.bit_count() != 1:
            raise InvalidValueError(f"n_fft above {MAX_DIRECT_DFT} must be a power of two, not {self.n_fft}")
        if not (isinstance(self.log_floor, Real) and 1e-30 <= self.log_floor <= 1):
            raise InvalidValueError(f"log_floor must be from 1e-30 to 1, not {self.log_floor!r}")
        if self.band_hz is not None:
            self._settle_band(self.band_hz)

    def _settle(self, name: str, lowest: int, highest: int, reason: str = "") -> None:
        object.__setattr__(self, name, whole_number(name + reason, getattr(self, name), lowest, highest))

    def _settle_band(self, band_hz: tuple[float, float]) -> None:
        problem = InvalidValueError(
            f"band_hz must be (low, high) with 0 < low < high < {self.sample_rate / 2:g}, "
            f"which is half the sample rate, or None for no filter; not {band_hz!r}"
        )
        try:
            low, high = band_hz
            if not 0 < low < high < self.sample_rate / 2:
                raise problem
        except (TypeError, ValueError):
            raise problem from None
        object.__setattr__(self, "band_hz", (float(low), float(high)))

    @property
    def mel_span_hz(self) -> tuple[float, float]:
        """What the mel bands cover."""
        return self.band_hz or (0.0, self.sample_rate / 2)

    @property
    def hop_s(self) -> float:
        """From one frame to the next."""
        return self.hop / self.sample_rate

    @property
    def window_s(self) -> float:
        """The length of a frame."""
        return self.window / self.sample_rate
