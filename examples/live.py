"""Prints the heart rate and the verdicts whenever they change, until Ctrl-C.

python examples/live.py USB [SECONDS]
"""

import sys
from contextlib import suppress

import stetho

device = sys.argv[1] if len(sys.argv) > 1 else None
duration_s = float(sys.argv[2]) if len(sys.argv) > 2 else None

try:
    with stetho.listen(device=device, duration_s=duration_s) as updates, suppress(KeyboardInterrupt):
        shown = ""
        for update in updates:
            rate = f"{update.heart_rate_bpm:.0f} bpm" if update.heart_rate_bpm else "no rate"
            line = " ".join([f"{rate}, murmur {update.findings['murmur'].verdict}.", *update.advice])
            if line != shown:
                print(f"{update.time_s:5.1f} s  {line}", flush=True)
                shown = line
except stetho.StethoError as error:
    sys.exit(str(error))

print("Over all of it:", updates.summary().findings["murmur"])
print("Absent does not rule out disease. This is not a medical device.")
