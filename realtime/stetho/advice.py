"""What stands in the way of a verdict, as codes, and the sentence for each."""

from enum import StrEnum
from functools import cache

from stetho.findings import MODES


class Advice(StrEnum):
    SILENCE = "silence"
    NO_CONTACT = "no_contact"
    TOO_NOISY = "too_noisy"
    CLIPPING = "clipping"
    HOLD_STILL = "hold_still"
    KEEP_LISTENING = "keep_listening"
    OTHER_ORGAN = "other_organ"
    VOICE = "voice"
    NOT_HEARD = "not_heard"
    NARROW_BAND = "narrow_band"
    TOO_SHORT = "too_short"
    BORDERLINE = "borderline"
    CHANNELS_DISAGREE = "channels_disagree"
    WRONG_FORMAT = "wrong_format"
    WRONG_RATE = "wrong_rate"


_WHILE_LISTENING = {
    Advice.SILENCE: "No signal: check the cable, the input volume and the microphone permission.",
    Advice.NO_CONTACT: "No contact: hold the chestpiece flat against bare skin.",
    Advice.TOO_NOISY: "Too noisy: quieten the room, or find a spot where the sound is clearer.",
    Advice.CLIPPING: "Clipping: turn the input volume down.",
    Advice.HOLD_STILL: "Hold still: the chestpiece is moving or rubbing.",
    Advice.KEEP_LISTENING: "Keep listening: more sound is needed for a verdict.",
    Advice.OTHER_ORGAN: "This sounds like {other_sound}, not {sound}: try {other} mode (--mode {other}).",
    Advice.VOICE: "Talking, crying or coughing: wait for some quiet breaths.",
    Advice.NOT_HEARD: "Not heard here: nothing sounds like {sound}.",
    Advice.NARROW_BAND: "Sample rate too low: record at 4 kHz or more.",
    Advice.CHANNELS_DISAGREE: "Channels disagree: choose the stethoscope's with --channel.",
    Advice.WRONG_FORMAT: "Wrong sample format: check the width, sign and byte order (--format, or the file's header).",
    Advice.WRONG_RATE: "Wrong sample rate: the sound does not arrive at the rate that was stated (--rate).",
}
_AFTERWARDS = {
    Advice.SILENCE: (
        "No signal: the recording is silent. "
        "Check the cable, the input volume and the microphone permission, and repeat it."
    ),
    Advice.NO_CONTACT: (
        "No contact: the chestpiece was not heard on a body. Repeat the recording with it flat on bare skin."
    ),
    Advice.TOO_NOISY: (
        "Too noisy: other sound hid the body's. Repeat the recording in a quieter room, or at a clearer spot."
    ),
    Advice.CLIPPING: "Clipping: the input was too loud. Repeat the recording with the input volume turned down.",
    Advice.HOLD_STILL: "Movement: the chestpiece moved or rubbed. Repeat the recording with a steady hand.",
    Advice.VOICE: "Talking, crying or coughing: it hid the breaths. Repeat the recording during quiet breathing.",
    Advice.TOO_SHORT: "Too short: there was too little clear sound. Repeat the recording, for {site_s} s or more.",
    Advice.BORDERLINE: (
        "Borderline: the sound was clear, but the evidence was not. Repeat the recording, or listen yourself."
    ),
    Advice.NARROW_BAND: "Sample rate too low: high sounds are missing. Repeat the recording at 4 kHz or more.",
}


@cache
def sentence(code: Advice, mode: str, finished: bool = False) -> str:
    """What to do now or, once the recording is `finished`, what was wrong with it."""
    other, own = next(name for name in MODES if name != mode), MODES[mode]
    form = (_WHILE_LISTENING | _AFTERWARDS if finished else _AFTERWARDS | _WHILE_LISTENING)[code]
    return form.format(
        other=other, other_sound=MODES[other].sounds_like, sound=own.sounds_like, site_s=own.site_s
    )


def codes_of(sentences: list[str], mode: str) -> list[Advice]:
    """For a summary of schema 1 that was stored with sentences alone."""
    codes = [code for code in _WHILE_LISTENING if sentence(code, mode) in sentences]
    return [Advice.BORDERLINE if code == Advice.KEEP_LISTENING else code for code in codes]


def experimental_text(score: str) -> str:
    return f"Experimental, not a diagnosis: {score or 'not scored by patient'}."
