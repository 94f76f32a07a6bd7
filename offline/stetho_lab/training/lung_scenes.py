"""How lung recordings are labelled and varied for training."""

from collections.abc import Iterable

import numpy as np

from stetho.arrays import Floats
from stetho.dsp.bandpass import Bandpass
from stetho_lab.datasets.record import Recording
from stetho_lab.synthesis.hearts import textbook_breath, textbook_heart
from stetho_lab.synthesis.noise import RATE, from_db, log_uniform, rms
from stetho_lab.training.scenes import PHASES, Bag, Piece, Stage

_SPAN_WEIGHT = 0.3  # a scene holds about three breaths


def _label_quarters(piece: Piece) -> None:
    for first, last, _ in piece.spans:
        at = np.arange(max(first, 0), min(last, len(piece.targets["phase"])))
        piece.targets["phase"][at] = PHASES * (at - first) // max(last - first, 1)


class LungStage(Stage):
    OUTPUTS = (
        *(f"breath_quarter_{n + 1}" for n in range(PHASES)),
        *("contact", "audible", "other_organ", "wheeze_now", "crackles_now", "unjudgeable"),
        *("wheeze", "wheeze_weight", "crackles", "crackles_weight"),
    )
    FRAME_TARGETS = ("phase", "contact", "audible", "other_organ", "wheeze_now", "crackles_now")
    DATASETS = ("icbhi2017", "sprsound", "circor2022", "physionet2016", "noise")
    FINDINGS = ("wheeze", "crackles")
    LOST_WHEN_DROWNED = FRAME_TARGETS
    TELLING_BAND_HZ = (150, 1000)

    def pools_of(self, recording: Recording) -> Iterable[str]:
        name = recording.dataset.removesuffix("2017")
        if name not in ("icbhi", "sprsound"):
            if recording.spans and not recording.unjudgeable:
                yield "heart"
        elif recording.unjudgeable:
            yield "poor"
        elif any(recording.findings.values()):
            yield from (f"{name}_{finding}" for finding, heard in recording.findings.items() if heard)
        else:
            yield from (f"{name}_clear", "added_wheeze", "added_crackles")

    def body_interference(self, length: int) -> Floats:
        return self.excerpt(self.sounds[self.draw(self.rng.choice(["heart", "added_wheeze"]))], length)

    def body_piece(self, kind: str, frames: int) -> Piece:
        if kind == "textbook":
            return self._textbook_piece(frames)
        rng, recording = self.rng, self.draw(kind)
        if kind == "heart":
            return self._heart_piece(recording, frames)
        wanted = [span for span in recording.spans if span.label in (kind.split("_")[-1], "both")]
        piece = self.cut(recording, frames, wanted[rng.integers(len(wanted))] if wanted else None)
        piece.labels["unjudgeable"] = recording.unjudgeable
        if recording.unjudgeable:
            return piece
        piece.targets["audible"][:], piece.targets["other_organ"][:] = 1, 0
        if recording.dataset == "icbhi2017":  # its spans are whole cycles; SPRSound's are not
            _label_quarters(piece)
        for finding in self.FINDINGS:
            if kind == f"added_{finding}":
                self._add(piece, finding)
            else:
                self._label(piece, recording, finding)
        if self.chance("heartbeat"):  # ICBHI was high-passed, but a live stethoscope hears the heart too
            self.mix(
                piece, self.excerpt(self.sounds[self.draw("heart")], len(piece.sound)), rng.uniform(-12, 4)
            )
        self.disturb(piece)
        return piece

    def _textbook_piece(self, frames: int) -> Piece:
        rng = self.rng
        if rng.random() < 0.2:
            return self.blank(
                textbook_heart(rng, frames * self.hop)[0],
                contact=1,
                audible=0,
                other_organ=1,
                wheeze_now=0,
                crackles_now=0,
            )
        # Waves and rubbing sound much like these breaths, so only some are vouched for as a body.
        body = 1 if rng.random() < 0.3 else np.nan
        piece = self.spanned(
            *textbook_breath(rng, frames * self.hop),
            contact=body,
            audible=body,
            other_organ=0,
            wheeze_now=0,
            crackles_now=0,
        )
        _label_quarters(piece)
        added = rng.choice([*self.FINDINGS, "", ""])
        piece.labels |= {name: 0 for name in (*self.FINDINGS, "unjudgeable") if name != added}
        if added:
            self._add(piece, added)
        return piece

    def _label(self, piece: Piece, recording: Recording, finding: str) -> None:
        now, heard = piece.targets[f"{finding}_now"], False
        if not recording.findings[finding]:
            now[:] = piece.labels[finding] = 0
        for first, last, label in piece.spans:
            start, end, holds_it = max(first, 0), min(last, len(now)), label in (finding, "both")
            if not holds_it or recording.dataset == "sprsound":
                now[start:end] = holds_it
            if end - start >= 0.7 * (last - first):
                piece.bags.append(Bag(f"{finding}_now", holds_it, start, end, _SPAN_WEIGHT))
                heard |= holds_it
        if heard:
            piece.bags.append(Bag(finding, 1, 0, len(now)))

    def _heart_piece(self, recording: Recording, frames: int) -> Piece:
        piece = self.cut(recording, frames, recording.spans[self.rng.integers(len(recording.spans))])
        piece.targets["crackles_now"][:] = piece.targets["wheeze_now"][:] = 0
        piece.labels |= dict.fromkeys(self.FINDINGS, 0)
        # Many heart recordings hold breaths too. Only those with next to none are "not a lung".
        levels = self._levels(piece)
        sounds = [levels[max(a, 0) : b] for a, b, state in piece.spans if state in ("S1", "S2")]
        rests = [levels[max(a + 2, 0) : max(b - 2, 0)] for a, b, state in piece.spans if state == "diastole"]
        loud, quiet = np.concatenate([[], *sounds]), np.concatenate([[], *rests])
        if len(loud) > 20 and len(quiet) > 20 and np.percentile(loud, 75) > 2 * np.percentile(quiet, 90):
            piece.targets["audible"][:], piece.targets["other_organ"][:] = 0, 1
        return piece

    def _levels(self, piece: Piece) -> Floats:
        return Bandpass(self.TELLING_BAND_HZ, RATE).push(piece.sound).reshape(-1, self.hop).std(axis=1)

    def _add(self, piece: Piece, finding: str) -> None:
        """Mix synthetic wheezes or crackles into real breaths, which labels their times exactly."""
        rng, now = self.rng, piece.targets[f"{finding}_now"]
        now[:], levels = 0, self._levels(piece)
        pitch_hz, level_db, begin = log_uniform(rng, 170, 1000), rng.uniform(-4, 12), rng.uniform(0, 0.6)
        for first, last, _ in piece.spans:
            start = round(first + begin * (last - first))
            end = min(start + int(rng.integers(12, 45)), max(last, start + 10))
            if start < 0 or end > len(now) or rng.random() < 0.15:
                continue
            make = self._wheeze if finding == "wheeze" else self._crackles
            sound = make((end - start) * self.hop, pitch_hz)
            level = np.median(levels[start:end]) * from_db(level_db + rng.uniform(-2, 2))
            piece.sound[start * self.hop : end * self.hop] += sound * (level / rms(sound))
            now[start:end] = 1
        if now.sum() > 20:
            piece.bags.append(Bag(finding, 1, 0, len(now)))

    def _wheeze(self, length: int, pitch_hz: float) -> Floats:
        rng, along = self.rng, np.linspace(0, 1, length)
        knots = np.linspace(0, 1, length // 100 + 2)
        glide = rng.uniform(-0.25, 0.2) * along + rng.uniform(-0.1, 0.15) * np.sin(np.pi * along)
        waver = np.interp(along, knots, rng.normal(0, 0.012, len(knots)))
        phase = 2 * np.pi * np.cumsum(pitch_hz * (1 + glide + waver)) / RATE
        tone = np.sin(phase) + rng.random() ** 2 * 0.6 * np.sin(
            phase * rng.choice([2, rng.uniform(1.2, 1.8)])
        )
        swell = np.sin(np.pi * along).clip(0) ** 0.5 * np.interp(
            along, knots, rng.lognormal(0, 0.3, len(knots))
        )
        return (tone * swell).astype(np.float32)

    def _crackles(self, length: int, pitch_hz: float) -> Floats:
        rng, sound = self.rng, np.zeros(length + 100, np.float32)
        for start in rng.integers(length, size=max(3, int(length / RATE * rng.uniform(8, 30)))):
            # About two cycles that widen as they fade.
            along = np.linspace(0, 1, int(np.clip(2.5 * RATE / pitch_hz * rng.uniform(0.8, 1.6), 16, 90)))
            crackle = np.sin(5 * np.pi * along**0.7) * np.sin(np.pi * along**0.5) ** 2
            sound[start : start + len(along)] += crackle * rng.lognormal(0, 0.5) * rng.choice([-1, 1])
        return sound[:length]
