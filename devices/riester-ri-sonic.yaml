version: 1
name: riester-ri-sonic
description: Riester ri-sonic, an ordinary audio input. We found no source for its device name, rate or band.
hints:
  - Run `stetho doctor --write-profile NAME` to measure yours and have it recognised from then on.
tried_on_hardware: false
sources:
  hints: Our own advice.
