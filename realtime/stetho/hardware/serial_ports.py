"""The serial ports on which a board may send sound."""

from dataclasses import dataclass

from serial.tools.list_ports_common import ListPortInfo


@dataclass(frozen=True)
class Port:
    path: str
    description: str
    lasting_name: str
    """The same on any USB socket, if the board has a serial number."""


def _port(found: ListPortInfo) -> Port:
    model = f"{found.vid:04x}:{found.pid:04x}" if found.vid and found.pid else ""
    # A board with several ports has one serial number, and the end of `location` tells them apart.
    part = (found.location or "").partition(":")[2]
    return Port(
        found.device,
        "" if found.description == "n/a" else found.description,
        f"{model} {found.serial_number} {part}" if found.serial_number else f"{model} {found.device}",
    )


def list_ports() -> list[Port]:
    try:
        from serial.tools.list_ports import comports
    except (ImportError, AttributeError):  # the system cannot list them, as Wine cannot; a port still opens
        return []
    return [_port(found) for found in sorted(comports())]


def path_of(port: Port) -> str | None:
    """Where that board is now, if it is plugged in."""
    paths = [one.path for one in list_ports() if one.lasting_name == port.lasting_name]
    return port.path if port.path in paths else paths[0] if len(paths) == 1 else None
