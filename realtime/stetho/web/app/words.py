"""The app's own words, where a terminal's would not do."""

import re

SIMULATED_PATIENTS = {
    "changing": "A little of everything",
    "murmur": "Systolic murmur",
    "diastolic": "Diastolic murmur",
    "irregular": "Irregular rhythm",
    "wheeze": "Wheeze",
    "crackles": "Crackles",
    "normal": "No added sounds",
}
# For each of the doctor's checks: what is said if it passes, and if it fails.
CHECKS = {
    "input": ("The stethoscope is connected", "There is a problem with this input"),
    "signal": ("Sound is arriving", "No sound is arriving"),
    "channel": ("The sound is on the channel in use", "The sound is on another channel"),
    "clipping": ("It is not too loud", "It is too loud"),
    "hum": ("There is no electrical hum", "There is electrical hum"),
    "low end": ("Deep sounds get through", "Deep sounds are being removed"),
}
_OPTIONS_IN_WORDS = {
    r" \(--[^)]*\)": "",
    r", or --rate and --format for raw PCM": "",
    r"(?:Give|give) --channel (\d+)": r"Choose channel \1",
    r"with --channel": "when you choose the input",
    r", or try another --rate": "",
    r" (?:for|after) --play": "",
    r"this terminal": "the terminal that started stetho",
}


def for_the_app(text: str) -> str:
    for option, words in _OPTIONS_IN_WORDS.items():
        text = re.sub(option, words, text)
    return text
