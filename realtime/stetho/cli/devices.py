"""stetho devices"""

import json
from dataclasses import asdict

import click

from stetho.cli import options
from stetho.errors import StethoError, printable


@click.command("devices")
@options.as_json
def command(as_json: bool) -> None:
    """List the audio inputs with their profiles, the outputs and the serial ports."""
    from stetho.hardware import portaudio, profiles
    from stetho.hardware.serial_ports import list_ports

    ports, inputs, outputs, problem = list_ports(), [], [], None
    try:
        with portaudio.library_messages_hidden():
            audio_inputs, outputs = portaudio.list_devices("input"), portaudio.list_devices("output")
        inputs = [(device, profiles.recognise(device.name)) for device in audio_inputs]
    except StethoError as error:
        problem = error  # a board needs no PortAudio, so its port is still listed
    if as_json:
        lines = [
            *(
                json.dumps({"type": "input", **asdict(one), "profile": profile.name})
                for one, profile in inputs
            ),
            *(json.dumps({"type": "output", **asdict(device)}) for device in outputs),
            *(
                json.dumps({"type": "serial", "path": port.path, "description": port.description})
                for port in ports
            ),
        ]
    else:
        lines = ["Inputs, for --device:" if inputs else "No audio input was found. Plug the stethoscope in."]
        for device, profile in inputs:
            tried = "" if profile.tried_on_hardware else ", never tried on hardware"
            lines.append(
                f"{device.number:4}  {device.name}  ({device.rate} Hz; profile {profile.name}{tried})"
            )
        lines += ["Outputs, for --play:"] * bool(outputs)
        lines += [f"{device.number:4}  {device.name}" for device in outputs]
        lines += ["Serial ports, for --serial:" if ports else "No serial port was found."]
        lines += [f"      {port.path}  {port.description}".rstrip() for port in ports]
        lines += [
            f"Profiles, for --profile: {', '.join(profiles.profile_paths())}",
            f"Your own go in {profiles.user_folder()}",
        ]
    for line in lines:
        click.echo(printable(line))
    if problem:
        raise problem
