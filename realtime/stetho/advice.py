"""What stands in the way of a verdict, as codes, and the sentence for each."""

from enum import StrEnum

from stetho.findings import MODES


class Advice(StrEnum):
    SILENCE = "silence"
    NO_CONTACT = "no_contact"
    TOO_NOISY = "too_noisy"
    CLIPPING = "clipping"
    HOLD_STILL = "hold_still"
    KEEP_LISTENING = "keep_listening"
    OTHER_ORGAN = "other_organ"


_WHILE_LISTENING = {
    Advice.SILENCE: "No signal: check the cable, the input volume and the microphone permission.",
    Advice.NO_CONTACT: "No contact: hold the chestpiece flat against bare skin.",
    Advice.TOO_NOISY: "Too noisy: quieten the room, or find a spot where the sound is clearer.",
    Advice.CLIPPING: "Clipping: turn the input volume down.",
    Advice.HOLD_STILL: "Hold still: the chestpiece is moving or rubbing.",
    Advice.KEEP_LISTENING: "Keep listening: more sound is needed for a verdict.",
    Advice.OTHER_ORGAN: "This sounds like {other_sound}, not {sound}: try {other} mode (--mode {other}).",
}


def sentence(code: Advice, mode: str) -> str:
    other = next(name for name in MODES if name != mode)
    return _WHILE_LISTENING[code].format(
        other=other, sound=MODES[mode].sounds_like, other_sound=MODES[other].sounds_like
    )


def experimental_text(score: str) -> str:
    return f"Experimental, not a diagnosis: {score or 'not scored by patient'}."
