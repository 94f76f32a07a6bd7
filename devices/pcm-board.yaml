version: 1
name: pcm-board
description: A board such as an ESP32 with an I2S microphone, read with `stetho listen --serial PORT`.
format: s32le
hints:
  - Give --rate as your firmware sets it. The stream has no header to read it from.
  - The 24 bits sit at the top of each 32, which is s32le. A DC offset does no harm.
tried_on_hardware: false
sources:
  format: https://github.com/espressif/esp-idf/issues/15721
  hints: https://github.com/maspetsberger/esp32-i2s-mems/issues/2
