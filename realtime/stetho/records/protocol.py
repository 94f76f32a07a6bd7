"""Which sites an examination visits, and where they lie."""

from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from typing import Any

from stetho.errors import ChoiceError, InvalidValueError
from stetho.files import settings
from stetho.findings import BOTH, MODES

PROTOCOL_VERSION = 1
MOST_SITES = 40
_SHIPPED = {word: [mode.protocol] for name, mode in MODES.items() for word in (mode.protocol, name)}
_SHIPPED[BOTH] = [mode.protocol for mode in MODES.values()]


@dataclass(frozen=True)
class ChestSite:
    name: str
    mode: str
    code: str = ""
    """What stands for it in file names, such as MV."""
    view: str = "front"
    x: int | None = None
    y: int | None = None
    """In hundredths of the diagram, from its top left."""
    hint: str = ""
    seconds: int = 8
    """Of good sound."""


@dataclass(frozen=True)
class Protocol:
    name: str
    sites: tuple[ChestSite, ...]

    def to_dict(self) -> dict[str, Any]:
        """In the form that `parse_protocol` reads."""
        sites = [
            {key: str(value) for key, value in asdict(site).items() if value is not None}
            for site in self.sites
        ]
        return {"version": str(PROTOCOL_VERSION), "name": self.name, "sites": sites}


def _site(content: Any) -> ChestSite:
    given = settings.table(content, ChestSite.__annotations__, required=("name", "mode"))
    mode = settings.choice("mode", given["mode"], MODES)
    if ("x" in given) != ("y" in given):
        raise InvalidValueError("give both x and y, or neither")
    x, y = (settings.number(key, given[key], 0, 100) if key in given else None for key in "xy")
    name, code, hint = (settings.text(key, given.get(key, "")) for key in ("name", "code", "hint"))
    view = settings.choice("view", given.get("view", "front"), ("front", "back"))
    seconds = (
        settings.number("seconds", given["seconds"], 5, 120) if "seconds" in given else MODES[mode].site_s
    )
    return ChestSite(name, mode, code, view, x, y, hint, seconds)


def parse_protocol(content: Any) -> Protocol:
    settings.check_version(content, PROTOCOL_VERSION)
    given, sites = settings.table(content, ("version", "name", "sites"), required=("sites",)), []
    if not (isinstance(given["sites"], list) and 1 <= len(given["sites"]) <= MOST_SITES):
        raise InvalidValueError(f"sites must be a list of 1 to {MOST_SITES}, each starting with a dash")
    for number, site in enumerate(given["sites"], 1):
        try:
            sites.append(_site(site))
        except InvalidValueError as error:
            raise InvalidValueError(f"site {number}: {error}") from None
    return Protocol(settings.text("name", given.get("name", "Examination")), tuple(sites))


@cache
def _shipped(name: str) -> Protocol:
    return settings.read_settings(Path(__file__).parent / "protocols" / f"{name}.yaml", parse_protocol)


def find_protocol(name_or_file: str) -> Protocol:
    if parts := [_shipped(name) for name in _SHIPPED.get(name_or_file.lower(), ())]:
        sites = tuple(site for part in parts for site in part.sites)
        return parts[0] if len(parts) == 1 else Protocol("Heart and lung examination", sites)
    if Path(name_or_file).suffix or Path(name_or_file).is_file():
        return settings.read_settings(Path(name_or_file), parse_protocol)
    raise ChoiceError(
        f"there is no protocol {name_or_file!r}; {settings.nearest(name_or_file, _SHIPPED)}, or a YAML file"
    )
