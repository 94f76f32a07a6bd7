version: 1
name: generic-usb
description: Any stethoscope that appears as an ordinary audio input. It is opened at its own rate.
hints:
  - Turn off noise suppression and audio enhancements for this input. They erase heart sounds.
tried_on_hardware: false
sources:
  hints: https://learn.microsoft.com/en-us/windows-hardware/drivers/audio/audio-signal-processing-modes
