"""Every setting of an experiment, with its default and its limits."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field

from stetho.dsp.spec import MIN_RATE_HZ
from stetho_lab.config import Settings
from stetho_lab.datasets import named

Split = Literal["random", "patient", "source"]
Count = Annotated[int, Field(ge=1, le=1_000_000)]
Share = Annotated[float, Field(gt=0, le=1)]
Seconds = Annotated[float, Field(ge=0.002, le=1)]


def _rising(band_hz: tuple[float, float]) -> tuple[float, float]:
    if not 10 <= band_hz[0] < band_hz[1]:
        raise ValueError("a band is [low, high], from 10 Hz up")
    return band_hz


Band = Annotated[tuple[float, float], AfterValidator(_rising)]


class Data(Settings):
    sets: list[Annotated[str, AfterValidator(lambda name: named(name).name)]] = []
    label: Literal["diagnosis", "sounds"] = "diagnosis"
    """With `sounds`, a recording is `abnormal` if a murmur, wheeze or crackle is marked in it."""
    classes: dict[str, list[str]] = {}
    """The publishers' labels that make up each class. Recordings with any other label are dropped."""
    left_out: Literal["device", "dataset"] = "device"
    """What the `source` split leaves out, one at a time."""
    recordings_per_patient: Count | None = None
    recordings_per_class: Count | None = None


class Preprocess(Settings):
    """The steps in their fixed order. `null` turns one off."""

    rate_hz: Annotated[int, Field(ge=MIN_RATE_HZ, le=48_000)] | None = None
    trim_db: Annotated[float, Field(gt=0)] | None = None
    band_hz: Band | None = None
    filter_order: Annotated[int, Field(ge=1, le=12)] = 4
    normalise: Literal["peak", "rms"] | None = None
    level: Share = 1.0
    segment_s: Annotated[float, Field(ge=1, le=120)] | None = None
    segments_per_recording: Count | None = None


class Features(Settings):
    kind: Literal[
        "classical",
        "classical-no-mfcc",
        "mfcc",
        "log-mel-bands",
        "spectrogram",
        "mel",
        "log-mel",
        "scalogram",
        "constant-q",
        "gammatone",
    ] = "mfcc"
    window_s: Seconds = 0.025
    hop_s: Seconds = 0.010
    band_hz: Band | None = None
    """What the filter banks span. `null` is everything up to half the rate."""
    bands: Annotated[int, Field(ge=2, le=256)] = 26
    coefficients: Annotated[int, Field(ge=1, le=256)] = 13
    log_scale: Annotated[float, Field(gt=0)] = 10
    voices_per_octave: Annotated[int, Field(ge=1, le=64)] = 32
    q: Annotated[float, Field(ge=2, le=64)] = 32
    picture_size: Annotated[int, Field(ge=8, le=512)] = 32
    augmented_copies: Annotated[int, Field(ge=0, le=20)] = 0
    """Of each segment, with another speed, start, gain and noise. They are only ever trained on."""


class Classifier(Settings):
    kind: Literal["tree", "knn", "svm", "forest", "adaboost", "cnn", "network"] = "svm"
    parameters: dict[str, Any] = {}
    """Passed to scikit-learn's class."""
    prune_above: Share | None = None
    """A feature is dropped if it correlates this strongly with an earlier one."""
    pca_variance: Annotated[float, Field(gt=0, lt=1)] | None = None
    smote: bool = False
    sensitivity: Share | None = None
    """With two classes, a second threshold is tuned to reach this."""
    importance: bool = False


class Search(Settings):
    method: Literal["grid", "optuna"] | None = None
    space: dict[str, Annotated[list[Any], Field(min_length=1)]] = {}
    """A grid tries every value. Optuna takes two decimals as a range on a log scale, else a choice."""
    folds: Annotated[int, Field(ge=2, le=20)] = 3
    one_validation_part: bool = False
    trials: Count = 10
    segments: Annotated[int, Field(ge=50)] | None = None
    """The search sees at most this many of the training part's segments."""


class Cnn(Settings):
    channels: Annotated[list[Annotated[int, Field(ge=1, le=1024)]], Field(max_length=3)] = [32, 64, 128]
    dense: Annotated[int, Field(ge=1, le=4096)] = 128
    dropout: Annotated[float, Field(ge=0, lt=1)] = 0.5
    learning_rate: Share = 0.001
    batch: Count = 16
    epochs: Count = 20
    patience: Count = 4
    augment: bool = False
    """Random rotation, scaling and flipping of the pictures."""


class Network(Settings):
    mode: Literal["heart", "lung"] = "heart"
    start_from: str | None = None
    colour_jitter_db: Annotated[float, Field(ge=0, le=40)] | None = None
    """A number lets it hear the mean spectrum, bent at random by so much. That tells the device too."""
    recipe: dict[str, Any] = {}
    """Changes to the mode's training recipe."""


class Experiment(Settings):
    seed: Annotated[int, Field(ge=0, lt=2**31)] = 0
    splits: list[Split] = ["random", "patient", "source"]
    folds: Annotated[int, Field(ge=2, le=20)] = 5
    one_random_fold: bool = False
    """The random split is then a single 80:20 cut, at five folds."""
    data: Data = Data()
    preprocess: Preprocess = Preprocess()
    features: Features = Features()
    classifier: Classifier = Classifier()
    search: Search = Search()
    cnn: Cnn = Cnn()
    network: Network = Network()


class Row(Experiment):
    """An experiment, and how its study shows it."""

    published: Share | None = None
    compare_with: str | None = None
    step_off: bool = False

    def experiment(self) -> dict[str, Any]:
        """All that can change a fit."""
        return self.model_dump(mode="json", include=set(Experiment.model_fields) - {"splits"})
