import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import butter, sosfilt

from stetho import StethoError
from stetho.hardware.checks import sound_checks
from stetho.hardware.profiles import find_profile, profile_paths, read_profile, recognise, user_folder
from stetho.records.protocol import find_protocol
from support import ROOT, heart

TYPED = "version: 1\nname: mine\nmatches: [Müller]\nrate_hz: 48000\nchannel: 2\nband_hz: [20, 2000]\n"


@pytest.mark.parametrize("name", [path.stem for path in (ROOT / "devices").glob("*.yaml")])
def test_every_shipped_fact_has_a_source(name, tmp_path):
    profile = find_profile(name)
    facts = {
        key
        for key in ("matches", "rate_hz", "channel", "format", "band_hz", "hints")
        if getattr(profile, key)
    }
    assert facts == set(profile.sources) and profile.name == name and name in profile_paths()
    (tmp_path / "copy.yaml").write_text(profile.to_yaml())
    assert read_profile(tmp_path / "copy.yaml") == profile


def test_devices_are_recognised_by_name():
    assert recognise("usb pnp sound device: Audio (hw:1,0)").name == "cmedia-electret"
    user_folder().mkdir(parents=True)
    (user_folder() / "mine.yaml").write_text("matches: Line (USB Audio)")
    assert recognise("Line (4- USB Audio)").name == "mine"
    assert recognise("Something else").name == "generic-usb"


@pytest.mark.parametrize(
    "saved",
    [TYPED.encode("utf-8-sig"), TYPED.encode("utf-16"), TYPED.replace("\n", "  \r\n").encode(),
     TYPED.replace("ü", "u\u0308").encode(),
     TYPED.replace("48000", '"48000"').replace("[Müller]", "Müller").replace("name", "Name").encode()],
)  # fmt: skip
def test_a_profile_reads_the_same_however_it_was_saved(tmp_path, saved):
    (tmp_path / "a.yaml").write_bytes(TYPED.encode())
    (tmp_path / "b.yaml").write_bytes(saved)
    assert read_profile(tmp_path / "b.yaml") == read_profile(tmp_path / "a.yaml")


@pytest.mark.parametrize(
    "old, new, words",
    [
        ("rate_hz", "rate", "unknown key 'rate'; did you mean 'rate_hz'"),
        ("48000", "44.1", "rate_hz must be a whole number"),
        ("channel: 2", "channel: 2\nchannel: 1", "line 6, .*'channel' is given twice"),
        ("version: 1", "version: 2", "newer stetho"),
        ("[20, 2000]", "[2000, 20]", "band_hz"),
        ("\nchannel", "\n\tchannel", "not tabs"),
        ("rate_hz: ", "rate_hz:\xa0", "no-break space"),
    ],
)
def test_a_mistake_is_named(tmp_path, old, new, words):
    (tmp_path / "a.yaml").write_bytes(TYPED.replace(old, new).encode())
    with pytest.raises(StethoError, match=words):
        read_profile(tmp_path / "a.yaml")


@pytest.mark.parametrize(
    "original, read",
    [
        (ROOT / "devices/thinklabs-one.yaml", find_profile),
        (ROOT / "realtime/stetho/records/protocols/lungs.yaml", find_protocol),
    ],
)
@given(
    edits=st.lists(
        st.tuples(
            st.integers(0, 600),
            st.integers(0, 30),
            st.sampled_from(b": - [ { & * ! \n \t \xff \0 ? 9".split(b" ")),
        )
    )
)
def test_a_damaged_file_gives_a_result_or_an_error(tmp_path, original, read, edits):
    content = original.read_bytes()
    for place, cut, added in edits:
        content = content[:place] + added + content[place + cut :]
    (tmp_path / "a.yaml").write_bytes(content)
    try:
        assert read(str(tmp_path / "a.yaml")).name
    except StethoError as error:
        assert "a.yaml" in str(error)


@pytest.mark.parametrize(
    "spoil, problems",
    [
        (lambda sound: sound, []),
        (lambda sound: (30 * sound).clip(-1, 1), ["clipping"]),
        (lambda sound: sound + 0.1 * np.sin(2 * np.pi * 60.02 * np.arange(len(sound)) / 4000), ["hum"]),
        (lambda sound: sosfilt(butter(8, 250, "high", fs=4000, output="sos"), sound), ["low end"]),
    ],
)
def test_the_doctor_names_what_is_wrong_with_the_sound(spoil, problems):
    frames = spoil(heart(length_s=4))[None].astype("f4")
    assert [check.name for check in sound_checks(frames, 4000, None) if not check.passed] == problems
