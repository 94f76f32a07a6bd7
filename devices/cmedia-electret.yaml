version: 1
name: cmedia-electret
description: A home-made chestpiece with an electret microphone on a C-Media USB sound card.
matches: [USB PnP Sound Device, C-Media USB]
hints:
  - Switch off Auto Gain Control in the system's mixer (alsamixer on Linux).
  - If stetho doctor finds hum, run the laptop on its battery.
tried_on_hardware: false
sources:
  matches:
    - https://github.com/andrewn/neue-radio/pull/17
    - https://github.com/KanoComputing/kano-desktop/pull/225
  hints: The switch is named as `amixer scontrols` lists it on cards that have one. The advice on hum is our own.
