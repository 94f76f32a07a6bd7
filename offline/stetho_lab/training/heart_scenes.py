"""How heart recordings are labelled and varied for training."""

from collections.abc import Iterable

import numpy as np

from stetho.arrays import Floats, Integers
from stetho.dsp.bandpass import Bandpass
from stetho_lab.datasets.record import HEART_STATES, Recording
from stetho_lab.synthesis.hearts import textbook_heart
from stetho_lab.synthesis.noise import RATE, band_noise, from_db, log_uniform
from stetho_lab.training.scenes import Piece, Stage

_TIMINGS = {"Early-systolic": "early", "Mid-systolic": "mid", "Holosystolic": "holo"}
# The share of systole that surely holds a murmur of each timing.
_SURE_PART = {"early": (0.0, 0.5), "mid": (0.3, 0.7), "holo": (0.0, 1.0)}
_SYSTOLE, _DIASTOLE = 1, 3


def _label_beats(piece: Piece) -> None:
    piece.targets["other_organ"][:] = 0
    for first, last, state in piece.spans:
        piece.targets["phase"][max(first, 0) : last] = HEART_STATES.index(state)
        piece.targets["audible"][max(first, 0) : last] = 1


class HeartStage(Stage):
    OUTPUTS = (
        *HEART_STATES,
        *("contact", "audible", "other_organ", "murmur_now", "unjudgeable"),
        *("murmur", "murmur_weight", "early", "mid", "holo", "loud"),
    )
    FRAME_TARGETS = ("phase", "contact", "audible", "other_organ", "murmur_now")
    DATASETS = ("circor2022", "physionet2016", "icbhi2017", "sprsound", "noise")
    FINDINGS = ("murmur",)
    LOST_WHEN_DROWNED = ("murmur_now",)
    TELLING_BAND_HZ = (80, 500)

    def pools_of(self, recording: Recording) -> Iterable[str]:
        murmur = recording.findings.get("murmur")
        if recording.dataset == "circor2022":
            yield {True: "child_murmur", False: "child_clear", None: "child_unknown"}[murmur]
        elif recording.dataset == "physionet2016":
            yield {True: "adult_murmur", False: "adult_clear", None: "adult_other"}[murmur]
        elif not recording.unjudgeable:
            yield "lung"
        if murmur is False and not recording.unjudgeable and len(recording.spans) >= 60:
            yield "added_murmur"

    def body_interference(self, length: int) -> Floats:
        return self.excerpt(self.sounds[self.draw("lung")], length)

    def body_piece(self, kind: str, frames: int) -> Piece:
        if kind == "textbook":
            return self._textbook_piece(frames)
        rng, recording = self.rng, self.draw(kind)
        if kind == "lung":
            return self._lung_piece(recording, frames)
        spans = recording.spans
        on_beats = spans and (kind == "added_murmur" or rng.random() < 0.7)
        piece = self.cut(recording, frames, spans[rng.integers(len(spans))] if on_beats else None)
        _label_beats(piece)
        if recording.dataset == "physionet2016" and recording.unjudgeable:
            piece.targets["phase"][:] = piece.targets["audible"][:] = np.nan
        piece.labels["unjudgeable"] = recording.unjudgeable
        if kind == "added_murmur":
            self._add_murmur(piece)
        elif "murmur" in recording.findings and not recording.unjudgeable:
            self._label_murmur(piece, recording)
        self.disturb(piece)
        return piece

    def _textbook_piece(self, frames: int) -> Piece:
        piece = self.spanned(*textbook_heart(self.rng, frames * self.hop), contact=1)
        _label_beats(piece)
        if self.rng.random() < 0.45:
            self._add_murmur(piece, rise_db=(12, 45))
        else:
            piece.targets["murmur_now"][:] = piece.labels["murmur"] = 0
        piece.labels["unjudgeable"] = 0
        return piece

    def _lung_piece(self, recording: Recording, frames: int) -> Piece:
        piece = self.cut(recording, frames)
        piece.targets["other_organ"][:], piece.targets["murmur_now"][:] = 1, 0
        if self.rng.random() < 0.4:  # a heart can be heard in some, so this label is used sparingly
            piece.targets["audible"][:] = 0
        piece.labels["murmur"] = 0
        return piece

    def _label_murmur(self, piece: Piece, recording: Recording) -> None:
        now, facts = piece.targets["murmur_now"], recording.facts
        piece.labels["murmur"] = recording.findings["murmur"]
        if not recording.findings["murmur"]:
            now[:] = 0
        if not recording.findings["murmur"] or not (timing := _TIMINGS.get(facts.get("timing", ""))):
            return
        piece.labels |= {name: name == timing for name in _SURE_PART}
        piece.labels["loud"] = facts["grade"] != "I/VI"
        for first, last, state in piece.spans:
            if state == "systole":
                first, last = (round(first + share * (last - first)) for share in _SURE_PART[timing])
                now[max(first, 0) : max(last, 0)] = 1
            elif state == "diastole" and not facts["diastolic"]:
                now[max(first, 0) : last] = 0
            elif state in ("S1", "S2"):
                now[max(first + 1, 0) : max(last - 1, 0)] = 0

    def _add_murmur(self, piece: Piece, rise_db: tuple[float, float] = (7, 26)) -> None:
        """Mix a synthetic murmur into real beats: the corpus has few diastolic or adult ones."""
        rng, phase = self.rng, piece.targets["phase"]
        state = "diastole" if rng.random() < 0.5 else "systole"
        low_hz = log_uniform(rng, 35, 260)
        band_hz = (low_hz, min(low_hz * rng.uniform(2, 5), 900))
        begin = rng.choice([0, rng.uniform(0, 0.5)])
        end = rng.choice([1, rng.uniform(begin + 0.45, 1)])
        longest = rng.choice(
            [np.inf, rng.uniform(10, 24)]
        )  # frames; a murmur need not grow with a slow diastole
        peak, edge_level = rng.uniform(0.05, 0.95), rng.uniform(0.1, 1)
        envelope = np.zeros(len(phase))
        for first, last, label in piece.spans:
            if label == state and last > first:
                at = np.arange(max(first, 0), min(last, len(phase)))
                along = ((at + 0.5 - first) / min(last - first, longest) - begin) / (end - begin)
                shape = np.interp(along, [0, peak, 1], [edge_level, 1, edge_level], left=0, right=0)
                envelope[at] = shape * rng.uniform(0.75, 1.25)
        if (envelope > 0).sum() < 12:
            return
        levels = Bandpass(band_hz, RATE).push(piece.sound).reshape(-1, self.hop).std(axis=1)
        between = np.median(levels[(phase == _SYSTOLE) | (phase == _DIASTOLE)])
        level = np.clip(
            between * from_db(rng.uniform(*rise_db)), 0, max(2 * piece.sound.std(), 2.2 * between)
        )
        centres = (np.arange(len(phase)) + 0.5) * self.hop
        loudness = np.interp(np.arange(len(piece.sound)), centres, envelope * level)
        piece.sound += band_noise(rng, len(piece.sound), band_hz) * loudness.astype(np.float32)
        piece.targets["murmur_now"][:] = envelope > 0
        if np.isfinite(phase).mean() > 0.7:
            piece.labels["murmur"] = 1

    def frame_order(self, piece: Piece, frames: int) -> Integers:
        """Lengthen diastoles, evenly or at random, for slow and uneven rhythms."""
        order, rng = np.arange(frames), self.rng
        if not self.chance("rhythm"):
            return order
        stretch, unevenness = log_uniform(rng, 1, 3), rng.choice([0.05, 0.05, 0.45])
        parts, done = [], 0
        for first, last, state in piece.spans:
            inner = last - first - 4  # the frames at each end overlap the heart sounds
            if state == "diastole" and first >= done and last <= frames and inner >= 3:
                wanted = min(round((last - first) * stretch * rng.lognormal(0, unevenness)), 65) - 4
                there_and_back = inner - 1 - np.abs(np.arange(max(wanted, 1)) % (2 * inner - 2) - inner + 1)
                parts += [order[done : first + 2], first + 2 + there_and_back]
                done = last - 2
        changed = np.concatenate([*parts, order[done:]])
        return changed[:frames] if len(changed) >= frames else order
