"""stetho devices"""

import json
from dataclasses import asdict

import click

from stetho.cli import options
from stetho.errors import printable


@click.command("devices")
@options.as_json
def command(as_json: bool) -> None:
    """List the audio inputs with their profiles, and the outputs."""
    from stetho.hardware import portaudio, profiles

    with portaudio.library_messages_hidden():
        inputs = [(device, profiles.recognise(device.name)) for device in portaudio.list_devices("input")]
        outputs = portaudio.list_devices("output")
    if as_json:
        for device, profile in inputs:
            click.echo(json.dumps({"type": "input", **asdict(device), "profile": profile.name}))
        for device in outputs:
            click.echo(json.dumps({"type": "output", **asdict(device)}))
        return
    lines = ["Inputs, for --device:" if inputs else "No audio input was found. Plug the stethoscope in."]
    for device, profile in inputs:
        tried = "" if profile.tried_on_hardware else ", never tried on hardware"
        lines.append(f"{device.number:4}  {device.name}  ({device.rate} Hz; profile {profile.name}{tried})")
    lines += ["Outputs, for --play:"] * bool(outputs) + [
        f"{device.number:4}  {device.name}" for device in outputs
    ]
    lines += [
        f"Profiles, for --profile: {', '.join(profiles.profile_paths())}",
        f"Your own go in {profiles.user_folder()}",
    ]
    click.echo("\n".join(map(printable, lines)))
