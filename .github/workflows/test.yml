# Checked with actionlint, and not yet run.
name: Test

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-latest, python: "3.14" }
          - { os: ubuntu-24.04-arm, python: "3.14" }
          - { os: windows-latest, python: "3.11" }
          - { os: windows-latest, python: "3.14" }
          - { os: macos-latest, python: "3.14" }
          - { os: macos-15-intel, python: "3.13" }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - name: Install the virtual stethoscope
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install -y --no-install-recommends pulseaudio pulseaudio-utils libasound2-plugins libportaudio2
      - name: Install as a user does, with nothing compiled
        run: python -m pip install --only-binary ":all:" .
      - run: stetho devices
      - run: stetho demo --patient murmur --duration 8 --speed 10
      - name: Ask the real CoreAudio about each device
        if: runner.os == 'macOS'
        shell: python
        run: |
          from stetho.hardware import coreaudio, portaudio

          for device in portaudio.list_devices("input") + portaudio.list_devices("output"):
              print(device.name)
              assert coreaudio.presence_of(device.name)()
      - run: python -m pip install --editable ".[dev,test]"
      - run: python -m pytest -n auto --dist loadfile
