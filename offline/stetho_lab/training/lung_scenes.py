"""How lung recordings are labelled and varied for training."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np

from stetho.arrays import Floats
from stetho.dsp.bandpass import Bandpass
from stetho_lab.datasets.audio import resampled
from stetho_lab.datasets.record import Recording
from stetho_lab.synthesis import hearts, lungs
from stetho_lab.synthesis.basics import RATE, band_levels, from_db, lay, log_uniform, one_of, rms
from stetho_lab.training.scenes import PHASES, Bag, Piece, SceneMaker

_SPAN_WEIGHT = 0.3  # a scene holds about three breaths
_INTRUDERS = ("voice_now", "cough_now", "rubbing_now")


def _label_quarters(piece: Piece) -> None:
    for first, last, _ in piece.spans:
        at = np.arange(max(first, 0), min(last, len(piece.targets["phase"])))
        piece.targets["phase"][at] = PHASES * (at - first) // max(last - first, 1)


class LungScenes(SceneMaker):
    OUTPUTS = (
        *(f"breath_quarter_{n + 1}" for n in range(PHASES)),
        *("contact", "audible", "other_organ", "wheeze_now", "crackles_now", *_INTRUDERS, "unjudgeable"),
        *("wheeze", "wheeze_weight", "crackles", "crackles_weight"),
    )
    FRAME_TARGETS = ("phase", "contact", "audible", "other_organ", "wheeze_now", "crackles_now", *_INTRUDERS)
    FINDINGS = ("wheeze", "crackles")
    LOST_WHEN_DROWNED = FRAME_TARGETS
    TELLING_BAND_HZ = lungs.BREATH_BAND_HZ

    def pools_of(self, recording: Recording) -> Iterable[str]:
        dataset = recording.dataset
        marks = "paced" if recording.breaths_per_min else "cycles" if dataset.whole_cycles else "events"
        if dataset.role == "coughs":
            yield "unlabelled"
        elif dataset.organ == "heart":
            if not recording.unjudgeable and recording.spans:
                yield "heart_murmur" if recording.findings.get("murmur") else "heart"
        elif recording.unjudgeable:
            yield "poor"
        elif any(recording.findings.values()):
            yield from (f"{marks}_{finding}" for finding, heard in recording.findings.items() if heard)
        elif recording.findings:
            yield from (f"{marks}_clear", "added_wheeze", "added_crackles")

    def _each(self, pool: str) -> list[Recording]:
        return [one for source in self.pools.get(pool, {}).values() for one in source]

    @cached_property
    def _coughs(self) -> list[Floats]:
        found = (lungs.opening_cough(self.sounds[one]) for one in self._each("unlabelled"))
        return [cough for cough in found if len(cough)]

    @cached_property
    def _real_crackles(self) -> list[tuple[Floats, Floats]]:
        """Each marked run of crackles that holds several plain ones, with those cut out."""
        marked = ((self.sounds[one], span) for one in self._each("events_crackles") for span in one.spans)
        runs = (
            sound[round(a * RATE) : round(b * RATE)] for sound, (a, b, label) in marked if label == "crackles"
        )
        return [
            (run, clicks) for run in runs if len(run) > RATE // 4 and len(clicks := lungs.clicks_in(run)) >= 4
        ]

    def body_interference(self, length: int) -> Floats:
        pools: dict[str, float] = {
            pool: 1.0 for pool in ("heart", "heart_murmur", "added_wheeze") if pool in self.pools
        }
        return self.excerpt(self.sounds[self.draw(self.pick(pools))], length)

    def noise_piece(self, frames: int, kind: str = "") -> Piece:
        piece = super().noise_piece(frames, kind)
        for name in _INTRUDERS:  # they are only sought through a chest
            piece.targets[name][:] = np.nan
        return piece

    def body_piece(self, kind: str, frames: int) -> Piece:
        if kind.startswith("heart"):
            return self._heart_piece(kind, frames)
        piece = self._textbook_piece(frames) if kind == "textbook" else self._recorded_piece(kind, frames)
        if piece.labels["unjudgeable"] or len(piece.sound) < RATE:
            return piece
        clean = self._levels(piece.sound)
        if "heart" in self.pools and self.chance("heartbeat"):  # ICBHI was high-passed, but a live one is not
            pool = self.pick({"heart": 3, "heart_murmur": "heart_murmur" in self.pools})
            level_db = self.rng.uniform(-14, 2 if pool == "heart" else -4)
            self.mix(piece, self.excerpt(self.sounds[self.draw(pool)], len(piece.sound)), level_db)
        if "paced_clear" in self.pools and not kind.startswith("paced") and self.chance("other_device"):
            self.mix(
                piece,
                self.excerpt(self.sounds[self.draw("paced_clear")], len(piece.sound)),
                self.rng.uniform(-14, 0),
            )
        if self.chance("rubbing"):
            self._intrude(piece, "rubbing_now", self._rubbing(clean), clean, (-8, 16))
        if "speech" in self.pools and self.chance("voice"):
            self._intrude(piece, "voice_now", self._voice(len(piece.sound)), clean, (0, 32))
        elif "speech" in self.pools and self.chance("distant_voice"):
            self._intrude(piece, "voice_now", self._voice(len(piece.sound)), clean, (-14, 0))
        if self.chance("cough"):
            self._intrude(piece, "cough_now", self._coughing(len(piece.sound)), clean, (10, 36))
        self.disturb(piece)
        return piece

    def _recorded_piece(self, kind: str, frames: int) -> Piece:
        rng, recording = self.rng, self.draw(kind)
        wanted = [span for span in recording.spans if span.label in (kind.split("_")[-1], "both")]
        piece = self.cut(recording, frames, wanted[rng.integers(len(wanted))] if wanted else None)
        piece.labels["unjudgeable"] = recording.unjudgeable
        if recording.unjudgeable:
            return piece
        piece.targets["audible"][:], piece.targets["other_organ"][:] = 1, 0
        if not recording.findings:
            return piece
        if recording.dataset.whole_cycles:
            _label_quarters(piece)
        for finding in self.FINDINGS:
            self._label(piece, recording, finding)
        if per_min := recording.breaths_per_min:  # their pace is known, but not where each begins
            period = 60 / per_min / piece.speed * RATE / self.hop
            starts = np.arange(-rng.uniform(0, period), frames, period)
            piece.spans = [(round(start), round(start + period), "normal") for start in starts]
            piece.targets["voice_now"][:] = piece.targets["cough_now"][:] = 0
        if kind.startswith("added_"):
            self._add(piece, kind.removeprefix("added_"))
        elif kind.endswith("_crackles") and "events_wheeze" in self.pools and self.chance("wheeze_too"):
            self.mix(
                piece,
                self.excerpt(self.sounds[self.draw("events_wheeze")], len(piece.sound)),
                rng.uniform(-8, 0),
            )
            piece.targets["wheeze_now"][:] = np.nan
            piece.labels.pop("wheeze", None)
            piece.bags = [bag for bag in piece.bags if bag.value or not bag.label.startswith("wheeze")]
        return piece

    def _textbook_piece(self, frames: int) -> Piece:
        rng = self.rng
        # Waves sound much like these breaths, so without a heart only some are vouched for as a body.
        with_heart = rng.random() < 0.6
        body = 1 if with_heart or rng.random() < 0.5 else np.nan
        nothing = dict.fromkeys(self.FRAME_TARGETS[3:], 0.0)
        sound, breaths = lungs.textbook_breath(rng, frames * self.hop, with_heart)
        piece = self.spanned(sound, breaths, contact=body, audible=body, **nothing)
        _label_quarters(piece)
        piece.labels |= dict.fromkeys((*self.FINDINGS, "unjudgeable"), 0)
        if added := self.pick({"wheeze": 0.2, "crackles": 0.35, "": 0.45}):
            self._add(piece, added)
        return piece

    def _label(self, piece: Piece, recording: Recording, finding: str) -> None:
        now, heard = piece.targets[f"{finding}_now"], False
        if not recording.findings[finding]:
            now[:] = piece.labels[finding] = 0
        for first, last, label in piece.spans:
            start, end, holds_it = max(first, 0), min(last, len(now)), label in (finding, "both")
            if not (holds_it and recording.dataset.whole_cycles):
                now[start:end] = holds_it
            if holds_it or not recording.dataset.whole_cycles:  # elsewhere people may talk, with no label
                for name in _INTRUDERS if holds_it else _INTRUDERS[:2]:
                    piece.targets[name][start:end] = 0
            if end - start >= 0.7 * (last - first):
                piece.bags.append(Bag(f"{finding}_now", holds_it, start, end, _SPAN_WEIGHT))
                heard |= holds_it
        if heard:
            piece.bags.append(Bag(finding, 1, 0, len(now)))

    def _heart_piece(self, kind: str, frames: int) -> Piece:
        rng, length = self.rng, frames * self.hop
        if bare := rng.random() < 0.15:
            piece, drowns_breaths = self.spanned(*hearts.textbook_heart(rng, length), contact=1), True
        else:
            recording = self.draw(kind)
            drowns_breaths = recording.findings.get("murmur", False)
            piece = self.cut(recording, frames, recording.spans[rng.integers(len(recording.spans))])
        # Many heart recordings hold breaths too. Only those with a murmur or steady, quiet diastoles are "not a lung".
        levels = self._levels(piece.sound)
        rests = [
            np.median(rest)
            for a, b, state in piece.spans
            if state == "diastole" and len(rest := levels[max(a + 2, 0) : max(b - 2, 0)])
        ]
        if drowns_breaths or (
            len(rests) > 4
            and max(1.8 * np.median(rests), np.percentile(levels, 90) / 2) > np.percentile(rests, 90)
        ):
            piece.targets["audible"][:] = 0
        if bare or rng.random() < 0.12:
            murmur, length = one_of(rng, "systolic", "systolic", "rumble", "blowing"), len(piece.sound)
            envelope = hearts.murmur_envelope(rng, length, self.spans_s(piece), murmur) * from_db(
                rng.uniform(-25, 5)
            )
            piece.sound += (hearts.murmur_noise(rng, length, murmur) * envelope * rms(piece.sound)).astype(
                np.float32
            )
        piece.targets["other_organ"][:] = 1
        piece.targets["crackles_now"][:] = piece.targets["wheeze_now"][:] = 0
        piece.labels |= dict.fromkeys(self.FINDINGS, 0)
        return piece

    def _levels(self, sound: Floats) -> Floats:
        return band_levels(sound, self.TELLING_BAND_HZ, self.hop)

    def _scattered(self, runs: list[list[Floats]], length: int, every_s: float = 0) -> Floats:
        """Each run starts at random, or `every_s` after the last."""
        sound, longest_gap = np.zeros(length, np.float32), RATE // one_of(self.rng, 2, 5, 5)
        for n, run in enumerate(runs):
            at = int((n + self.rng.uniform(0, 0.3)) * every_s * RATE or self.rng.integers(-RATE // 4, length))
            for part in run:
                lay(sound, at, part * (self.rng.lognormal(0, 0.3) / rms(part)))
                at += len(part) + int(self.rng.integers(RATE // 10 if every_s else longest_gap))
        return resampled(sound, 200 * int(self.rng.integers(15, 21)), RATE)[:length]

    def _voice(self, length: int) -> Floats:
        rng, crying = self.rng, "cry" in self.pools and self.rng.random() < 0.3
        runs = []
        for _ in range(rng.integers(1, 4)):
            if crying:
                runs.append([self.excerpt(self.sounds[self.draw("cry")], int(rng.uniform(0.7, 3) * RATE))])
            else:
                rate = 200 * int(rng.integers(14, 21 if rng.random() < 0.5 else 38))  # up to a child's pitch
                runs.append(
                    [
                        resampled(self.sounds[self.draw("speech")], rate, RATE)
                        for _ in range(rng.integers(1, 7))
                    ]
                )
        return lungs.through_chest(rng, self._scattered(runs, length))

    def _coughing(self, length: int) -> Floats:
        """Now and then, or with every breath, as people do when they are asked to."""
        rng, pitch_hz = self.rng, log_uniform(self.rng, 110, 480)
        every_s, real = one_of(rng, 0, rng.uniform(1.2, 3.5)), self._coughs and rng.random() < 0.4
        runs = [
            [self._coughs[rng.integers(len(self._coughs))]]
            if real
            else [lungs.cough(rng, pitch_hz) for _ in range(rng.integers(1, 2 + int(every_s or 3)))]
            for _ in range(int(length / RATE / every_s) + 1 if every_s else rng.integers(1, 4))
        ]
        sound = self._scattered(runs, length, every_s)
        return sound if real else lungs.through_chest(rng, sound)

    def _rubbing(self, breath: Floats) -> Floats:
        length = len(breath) * self.hop
        if self.rng.random() < 0.35:  # the chest's own movement can drive it
            driven = np.convolve(breath, np.hanning(25), "same") ** one_of(self.rng, 0, 1)
            return lungs.creaking(self.rng, length) * np.repeat(driven / driven.max(), self.hop)
        if "paced_clear" in self.pools and self.rng.random() < 0.3:  # many of these are full of real rubbing
            clicks = lungs.clicks_in(self.excerpt(self.sounds[self.draw("paced_clear")], 10 * RATE))
            if len(clicks) > 15:
                bursts = (
                    lungs.crackles(self.rng, int(self.rng.uniform(0.1, 2) * RATE), clicks, 12)
                    for _ in range(4)
                )
                return self._scattered([[burst] for burst in bursts], length)
        return lungs.rubbing(self.rng, length)

    def _intrude(
        self, piece: Piece, output: str, sound: Floats, breath: Floats, over_db: tuple[float, float]
    ) -> None:
        """Mix in a sound that is no finding. Where it is loud, it is labelled as what it is."""
        sound = np.pad(sound, (0, len(piece.sound) - len(sound)))
        levels = self._levels(sound)
        if levels.max() < 1e-6:
            return
        usual = np.percentile(breath, 70)
        scale = usual * from_db(self.rng.uniform(*over_db)) / np.mean(levels[levels > levels.max() / 10])
        piece.sound += sound * np.float32(scale)
        above = levels * scale / np.maximum(breath, usual / 3)
        loud, faint = above > 1.2, np.convolve(above, np.ones(5), "same") > 0.5
        for name in set(_INTRUDERS) - {output}:
            piece.targets[name][loud & (piece.targets[name] != 1)] = 0
        piece.targets[output][faint], piece.targets[output][loud] = np.nan, 1
        for name in self.FINDINGS:  # it may hide them
            piece.targets[f"{name}_now"][(above > 3) & (piece.targets[f"{name}_now"] == 1)] = np.nan

    def _add(self, piece: Piece, finding: str) -> None:
        """Mix wheezes or crackles into clear breaths, at the same part of each, which labels their times exactly."""
        rng, now, levels = self.rng, piece.targets[f"{finding}_now"], self._levels(piece.sound)
        level_db, begin, share = rng.uniform(-3, 10), rng.uniform(0, 0.75), rng.uniform(0.12, 0.4)
        pitch_hz, per_s = log_uniform(rng, 130, 1300), log_uniform(rng, 5, 60)
        run, shapes = piece.sound[:0], lungs.crackle_shapes(rng)
        if self._real_crackles and (source := self.pick({"run": 0.3, "clicks": 0.4, "": 0.3})):
            run, shapes = self._real_crackles[rng.integers(len(self._real_crackles))]
            run = Bandpass((100, 1900), RATE).push(run) if source == "run" else run[:0]
        for first, last, _ in piece.spans:
            start = round(first + (begin + rng.normal(0, 0.02)) * (last - first))
            end = min(start + int(np.clip(share * (last - first) * rng.uniform(0.8, 1.2), 10, 110)), len(now))
            if start < 0 or end - start < 8 or rng.random() < 0.08:
                continue
            length = (end - start) * self.hop
            if finding == "wheeze":
                sound = lungs.wheeze(rng, length, pitch_hz)
            else:
                sound = self.excerpt(run, length) if len(run) else lungs.crackles(rng, length, shapes, per_s)
            level = max(np.median(levels[start:end]), np.percentile(levels, 60)) * from_db(
                level_db + rng.uniform(-2, 2)
            )
            piece.sound[start * self.hop : end * self.hop] += sound * (level / rms(sound))
            now[start:end] = 1
            for name in _INTRUDERS:
                piece.targets[name][start:end] = 0
        del piece.labels[finding]
        piece.bags = [bag for bag in piece.bags if bag.label != f"{finding}_now"]
        if np.nansum(now) > 15:
            piece.bags.append(Bag(finding, 1, 0, len(now)))
        if finding == "crackles" and self.chance("wheeze_too"):
            self._add(piece, "wheeze")
