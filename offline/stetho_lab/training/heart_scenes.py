"""How heart recordings are labelled and varied for training."""

from collections.abc import Iterable
from statistics import fmean

import numpy as np

from stetho.arrays import Floats
from stetho_lab.datasets.record import HEART_STATES, Murmur, Recording
from stetho_lab.synthesis import beats, hearts
from stetho_lab.synthesis.basics import RATE, band_levels, from_db, log_uniform, rms
from stetho_lab.training.scenes import Piece, SceneMaker

# The share of systole that surely holds a murmur of each timing.
_SURE_PART = {"early-systolic": (0.0, 0.5), "mid-systolic": (0.3, 0.7), "holosystolic": (0.0, 1.0)}
_SYSTOLE, _DIASTOLE = 1, 3
_ADDED_MURMURS = {"systolic": 0.3, "rumble": 0.52, "blowing": 0.18}
_EXTRA_SOUNDS = {"split": 0.25, "third": 0.4, "fourth": 0.25}


def _label_beats(piece: Piece) -> None:
    piece.targets["other_organ"][:] = 0
    for first, last, state in piece.spans:
        piece.targets["phase"][max(first, 0) : last] = HEART_STATES.index(state)
        piece.targets["audible"][max(first, 0) : last] = 1


class HeartScenes(SceneMaker):
    OUTPUTS = (
        *HEART_STATES,
        *("contact", "audible", "other_organ", "murmur_now", "unjudgeable"),
        *("murmur", "murmur_weight", "loud"),
    )
    FRAME_TARGETS = ("phase", "contact", "audible", "other_organ", "murmur_now")
    FINDINGS = ("murmur",)
    LOST_WHEN_DROWNED = ("murmur_now",)
    TELLING_BAND_HZ = (80, 500)

    def pools_of(self, recording: Recording) -> Iterable[str]:
        dataset, murmur = recording.dataset, recording.findings.get("murmur")
        if dataset.role != "findings":
            return
        if dataset.organ == "heart":
            age, unknown = ("child", "unknown") if dataset.of_children else ("adult", "other")
            yield f"{age}_{unknown if murmur is None else 'murmur' if murmur else 'clear'}"
        elif not recording.unjudgeable:
            yield dataset.organ or ""
        if murmur is False and not recording.unjudgeable and len(recording.spans) >= 60:
            yield "added_murmur"

    def body_interference(self, length: int) -> Floats:
        return (
            self.excerpt(self.sounds[self.draw("lung")], length)
            if "lung" in self.pools
            else self.noise(length)
        )

    def body_piece(self, kind: str, frames: int) -> Piece:
        if kind == "textbook":
            return self._textbook_piece(frames)
        recording = self.draw(kind)
        if kind == "lung":
            return self._lung_piece(recording, frames)
        piece = self._beats_of(recording, frames, on_beats=kind == "added_murmur" or self.rng.random() < 0.7)
        if not recording.spans_doubtful:
            _label_beats(piece)
        piece.labels["unjudgeable"] = recording.unjudgeable
        if not recording.unjudgeable:
            self._vary_sounds(piece)
            if kind == "added_murmur":
                self._add_murmur(piece)
            elif "murmur" in recording.findings:
                self._label_murmur(piece, recording.findings["murmur"], recording.murmur)
        self.disturb(piece)
        return piece

    def _beats_of(self, recording: Recording, frames: int, on_beats: bool) -> Piece:
        """As recorded, or racing, or with the diastoles cut and lengthened for a slow or uneven rhythm."""
        rng, spans, speed = self.rng, recording.spans, 1.0
        if not (spans and on_beats):
            return self.cut(recording, frames)
        if len(spans) > 40 and self.chance("racing"):
            beat_s = 4 * fmean(span.end_s - span.start_s for span in spans)
            speed = float(np.clip(beat_s * rng.uniform(160, 275) / 60, 1, 2.8))
        piece = self.cut(recording, frames, spans[rng.integers(len(spans))], speed)
        respace = speed == 1 and self.chance("rhythm")
        whole = beats.whole_beats(self.spans_s(piece), len(piece.sound)) if respace else []
        if len(whole) < 4:
            return piece
        beat_s = min(
            np.median([edges[4] - edges[0] for edges in whole]) / RATE * log_uniform(rng, 0.85, 3), 2.15
        )
        intervals_s = hearts.uneven_intervals(rng, beat_s, int(1.3 * frames * self.hop / RATE / beat_s) + 2)
        sound, spans_s = beats.respaced(piece.sound, whole, intervals_s)
        skipped = int(rng.uniform(0, beat_s) * RATE)
        sound = sound[skipped:][: min(frames, (len(sound) - skipped) // self.hop) * self.hop]
        return self.spanned(
            sound, [(a - skipped / RATE, b - skipped / RATE, state) for a, b, state in spans_s], contact=1
        )

    def _vary_sounds(self, piece: Piece) -> None:
        """Gallops, splits and faint sounds, none of which is a murmur or noise."""
        rng, spans = self.rng, self.spans_s(piece)
        if len(spans) < 16 or np.isfinite(piece.targets["phase"]).mean() < 0.7:
            return
        if self.chance("extra_sound"):
            hearts.add_extra_sound(rng, piece.sound, spans, self.pick(_EXTRA_SOUNDS))
        if self.chance("faint_sound"):
            sounds = [span for span in spans if span[2] in ("S1", "S2")]
            faint = (sounds[0::4] + sounds[1::4], sounds[0::2], sounds[1::2])[rng.integers(3)]
            beats.soften(piece.sound, faint, from_db(rng.uniform(-22, -6)))

    def _textbook_piece(self, frames: int) -> Piece:
        piece = self.spanned(*hearts.textbook_heart(self.rng, frames * self.hop), contact=1)
        _label_beats(piece)
        for _ in range(2):  # twice as often as in real beats, which have some of their own
            self._vary_sounds(piece)
        if self.rng.random() < 0.55:
            self._add_murmur(piece, bare=True)
        else:
            self._label_murmur(piece, False, None)
            if (
                self.rng.random() < 0.2
            ):  # no murmur, but one too soft to hear so often follows that nothing is cleared
                hearts.add_extra_sound(self.rng, piece.sound, self.spans_s(piece), "snap")
                piece.labels["murmur"] = 0.5
        piece.labels["unjudgeable"] = 0
        return piece

    def _lung_piece(self, recording: Recording, frames: int) -> Piece:
        piece = self.cut(recording, frames)
        piece.targets["other_organ"][:], piece.targets["murmur_now"][:] = 1, 0
        if self.rng.random() < 0.4:  # a heart can be heard in some, so this label is used sparingly
            piece.targets["audible"][:] = 0
        piece.labels["murmur"] = 0
        return piece

    def _label_murmur(self, piece: Piece, heard: bool, murmur: Murmur | None) -> None:
        now, piece.labels["murmur"] = piece.targets["murmur_now"], heard
        if not heard:
            now[:] = 0
        if not (murmur and murmur.timing in _SURE_PART):
            return
        piece.labels["loud"] = bool(murmur.loud)
        for first, last, state in piece.spans:
            if state == "systole":
                first, last = (round(first + share * (last - first)) for share in _SURE_PART[murmur.timing])
                now[max(first, 0) : max(last, 0)] = 1
            elif state == "diastole" and murmur.phase == "systolic":
                now[max(first, 0) : last] = 0
            elif state in ("S1", "S2"):
                now[max(first + 1, 0) : max(last - 1, 0)] = 0

    def _add_murmur(self, piece: Piece, bare: bool = False) -> None:
        """Mix a simulated murmur into the beats: the corpus has few diastolic or adult ones."""
        rng, phase, spans, length = self.rng, piece.targets["phase"], self.spans_s(piece), len(piece.sound)
        kind = self.pick(_ADDED_MURMURS)
        envelope = hearts.murmur_envelope(rng, length, spans, kind)
        now = envelope.reshape(-1, self.hop).mean(axis=1) > 0.15
        if now.sum() < 12:
            return
        noise, loudness = hearts.murmur_noise(rng, length, kind), rms(piece.sound)
        if bare:
            level = loudness * from_db(rng.uniform(-20, 8))
        else:  # well above what the pauses already hold in its own band
            band_hz = (40, 200) if kind == "rumble" else (100, 500)
            pauses = band_levels(piece.sound, band_hz, self.hop)[(phase == _SYSTOLE) | (phase == _DIASTOLE)]
            between = np.median(pauses) / np.median(band_levels(noise, band_hz, self.hop))
            level = min(between * from_db(rng.uniform(8, 26)), max(2 * loudness, 2.5 * between))
        if kind == "rumble" and rng.random() < 0.55:
            hearts.add_extra_sound(rng, piece.sound, spans, "snap")
        piece.sound += noise * (envelope * level).astype(np.float32)
        piece.targets["murmur_now"][:] = now
        if np.isfinite(phase).mean() > 0.7:
            piece.labels["murmur"] = 1
