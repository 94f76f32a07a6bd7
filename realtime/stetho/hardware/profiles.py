"""What is known about each kind of stethoscope."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import yaml

from stetho.errors import ChoiceError, InvalidValueError
from stetho.files import settings
from stetho.findings import MODES
from stetho.hardware.portaudio import without_socket
from stetho.limits import MAX_CHANNELS, MAX_RATE_HZ, MIN_RATE_HZ, STREAM_FORMATS

PROFILE_VERSION = 1
GENERIC = "generic-usb"


@dataclass(frozen=True)
class Profile:
    """devices/README.md says what each field means."""

    name: str
    description: str = ""
    matches: tuple[str, ...] = ()
    rate_hz: int | None = None
    channel: int | None = None
    channels: int | None = None
    format: str | None = None
    band_hz: tuple[int, int] | None = None
    hints: tuple[str, ...] = ()
    tried_on_hardware: bool = False
    sources: dict[str, str] = field(default_factory=dict)

    def band_warning(self, mode: str) -> str | None:
        low_hz, high_hz = MODES[mode].needed_hz
        if self.band_hz and (self.band_hz[0] > low_hz or self.band_hz[1] < high_hz):
            return (
                f"This device's usable band lacks part of {low_hz} to {high_hz} Hz, which {mode} sounds need."
            )
        return None

    def to_yaml(self) -> str:
        known = {key: value for key, value in asdict(self).items() if value or value is False}
        return yaml.safe_dump({"version": PROFILE_VERSION, **known}, sort_keys=False, allow_unicode=True)


def _band(value: Any) -> tuple[int, int]:
    if not (isinstance(value, list) and len(value) == 2):
        raise InvalidValueError("band_hz must be [lowest, highest], such as [20, 2000]")
    low_hz = settings.number("band_hz", value[0], 0, MAX_RATE_HZ // 2 - 1)
    return low_hz, settings.number("band_hz's upper end", value[1], low_hz + 1, MAX_RATE_HZ // 2)


def _sources(value: Any) -> dict[str, str]:
    return {key: " ".join(settings.texts(key, item)) for key, item in settings.table(value, _FIELDS).items()}


_FIELDS: dict[str, Any] = {
    "name": lambda value: settings.text("name", value),
    "description": lambda value: settings.text("description", value),
    "matches": lambda value: settings.texts("matches", value),
    "rate_hz": lambda value: settings.number("rate_hz", value, MIN_RATE_HZ, MAX_RATE_HZ),
    "channel": lambda value: settings.number("channel", value, 1, MAX_CHANNELS),
    "channels": lambda value: settings.number("channels", value, 1, MAX_CHANNELS),
    "format": lambda value: settings.choice("format", value, STREAM_FORMATS),
    "band_hz": _band,
    "hints": lambda value: settings.texts("hints", value),
    "tried_on_hardware": lambda value: (
        settings.choice("tried_on_hardware", value, ("true", "yes", "false", "no")) in ("true", "yes")
    ),
    "sources": _sources,
}


def read_profile(path: Path) -> Profile:
    def parse(content: Any) -> Profile:
        settings.check_version(content, PROFILE_VERSION)
        given = settings.table(content, ["version", *_FIELDS])
        values: dict[str, Any] = {key: read(given[key]) for key, read in _FIELDS.items() if key in given}
        return Profile(**{"name": path.stem, **values})

    return settings.read_settings(path, parse)


def user_folder() -> Path:
    return settings.config_folder() / "devices"


def profile_paths() -> dict[str, Path]:
    """By name, with the user's own first."""
    packaged = Path(__file__).parents[1] / "devices"
    paths: dict[str, Path] = {}
    for folder in (user_folder(), packaged if packaged.is_dir() else Path(__file__).parents[3] / "devices"):
        for path in sorted(folder.glob("[!.]*")):
            if path.suffix.lower() in settings.SUFFIXES:
                paths.setdefault(path.stem.lower(), path)
    return paths


def find_profile(name_or_file: str) -> Profile:
    paths, path = profile_paths(), Path(name_or_file)
    if name_or_file.lower() in paths:
        return read_profile(paths[name_or_file.lower()])
    if path.suffix or path.is_file():
        return read_profile(path)
    raise ChoiceError(f"there is no profile {name_or_file!r}; {settings.nearest(name_or_file, paths)}")


def recognise(device_name: str) -> Profile:
    """The first profile that matches the name, or else the generic one."""
    profiles = map(read_profile, profile_paths().values())
    names = f"{device_name}\n{without_socket(device_name)}".casefold()
    fitting = (p for p in profiles if any(part.casefold() in names for part in p.matches))
    return next(fitting, None) or find_profile(GENERIC)
