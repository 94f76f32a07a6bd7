"""Downloads, against a server on loopback that serves a simulated corpus as its publishers would pack it."""

import hashlib
import threading
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import PurePosixPath

import pytest
from click.testing import CliRunner

from stetho.errors import StethoError
from stetho_lab.cli import main
from stetho_lab.datasets import DATASETS, download, named, read_corpus


class Handler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        self.server.asked.append(self.path)

    def copyfile(self, source, destination):
        destination.write(source.read(self.server.cut_after))


@pytest.fixture
def server(tmp_path, monkeypatch):
    """Every publisher's address is pointed at it."""
    (folder := tmp_path / "served").mkdir()
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder)) as served:
        served.folder, served.asked, served.cut_after = folder, [], -1

        def here(address):
            return address and f"http://127.0.0.1:{served.server_port}/{PurePosixPath(address).name}"

        monkeypatch.setenv("no_proxy", "127.0.0.1")
        for dataset in DATASETS:
            one = dataset.publisher
            moved = one._replace(addresses=tuple(map(here, one.addresses)), checksums=here(one.checksums))
            monkeypatch.setitem(vars(dataset), "publisher", moved)
        threading.Thread(target=served.serve_forever, args=(0.01,), daemon=True).start()
        yield served
        served.shutdown()


def sha256(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()


def pack(path, folder, prefix="", pattern="*"):
    with zipfile.ZipFile(path, "w") as archive:
        for file in (
            file for top in folder.glob(pattern) for file in [top, *top.rglob("*")] if file.is_file()
        ):
            name = PurePosixPath(prefix, file.relative_to(folder))
            archive.write(file, name)
            archive.writestr(f"__MACOSX/{name.parent}/._{name.name}", "a companion that macOS adds")


def publish(name, corpus, folder):
    source, files = corpus / name, [folder / PurePosixPath(a).name for a in named(name).publisher.addresses]
    if name == "physionet2016":
        pack(files[0], source, pattern="training-?")
        pack(files[1], source, pattern="annotations")
        sums = tuple((file.name, sha256(file)) for file in files)
        vars(named(name))["publisher"] = named(name).publisher._replace(known_sums=sums)
    elif name == "icbhi2017":
        for file in files[:2]:
            file.write_bytes((source / file.name).read_bytes())
        pack(files[2], source, pattern="ICBHI_final_database")
    elif name == "noise":
        pack(files[0], source / "ESC-10", "ESC-10-ba074f0")
        pack(files[1], source / "fsdd", "free-spoken-digit-dataset-master")
    elif name == "kauh":
        (inner := folder / "inner").mkdir()
        pack(inner / "Audio Files.zip", source / "Audio Files")
        pack(files[0], inner)
    else:
        pack(files[0], source, files[0].stem)
        sums = (f"{sha256(file)} {file.relative_to(source)}\n" for file in source.rglob("*.wav"))
        (folder / "SHA256SUMS.txt").write_text("".join(sums))


def get(name, data, *options, answer=""):
    arguments = ["download", name, "--data", data, *options]
    return CliRunner().invoke(main, list(map(str, arguments)), input=answer, catch_exceptions=False)


def described(root, name):
    return [(r.path.name, r.patient, r.findings, r.spans, r.groups) for r in read_corpus(root, [named(name)])]


@pytest.mark.parametrize("name", [one.name for one in DATASETS if one.publisher.addresses])
def test_a_download_reads_as_its_source_does(name, corpus, server, tmp_path):
    publish(name, corpus, server.folder)
    result = get(name, tmp_path / "data", answer="y\n")
    assert result.exit_code == 0, result.output
    assert named(name).publisher.terms in result.stderr
    assert ("second-hand" in result.stderr) != named(name).publisher.first_hand
    assert ("match their checksums" in result.stderr) == (name in ("circor2022", "physionet2016"))
    assert described(tmp_path / "data", name) == described(corpus, name)
    assert [path.name for path in (tmp_path / "data").iterdir()] == [name]


def test_a_set_with_no_licence_is_not_fetched(server, tmp_path):
    result = get("yaseen2018", tmp_path / "data")
    assert result.exit_code == 1
    assert "by hand" in result.stderr and "--from" in result.stderr
    assert not server.asked


def test_of_esc50_only_the_clips_of_esc10_are_kept(corpus, server, tmp_path):
    clips = {"1-100-A-10.wav": "1,10,rain,True,100,A", "2-200-A-23.wav": "2,23,breathing,False,200,A"}
    with zipfile.ZipFile(server.folder / "ESC-50-master.zip", "w") as archive:
        rows = ["filename,fold,target,category,esc10,src_file,take", *map(",".join, clips.items())]
        archive.writestr("ESC-50-master/meta/esc50.csv", "\n".join(rows))
        for name in clips:
            archive.write(min((corpus / "noise").rglob("*.wav")), f"ESC-50-master/audio/{name}")
    pack(server.folder / "digits.zip", corpus / "noise/fsdd", "fsdd")
    assert get("noise", tmp_path / "data", "--from", server.folder).exit_code == 0
    assert [path.name for path in (tmp_path / "data").rglob("audio/*")] == ["1-100-A-10.wav"]
    assert described(tmp_path / "data", "noise")[0] == ("1-100-A-10.wav", "esc-1", {}, (), {"kind": "rain"})


@pytest.mark.parametrize("answer", ["n\n", ""])
def test_nothing_is_fetched_until_the_terms_are_accepted(server, tmp_path, answer):
    result = get("sprsound", tmp_path / "data", answer=answer)
    assert result.exit_code == 2
    assert "--yes" in result.stderr
    assert not server.asked


@pytest.mark.parametrize("name", ["circor2022", "physionet2016"])
def test_a_wrong_checksum_installs_nothing(name, corpus, server, tmp_path):
    publish(name, corpus, server.folder)
    if name == "circor2022":
        sums = server.folder / "SHA256SUMS.txt"
        sums.write_text("0" * 64 + sums.read_text()[64:])
    else:
        pack(server.folder / "training.zip", corpus / name, pattern="training-a")
    result = get(name, tmp_path, "--yes")
    assert result.exit_code == 1
    assert "does not match its checksum" in result.stderr
    assert not (tmp_path / name).exists()


def test_a_broken_download_is_taken_up_without_fetching_finished_files_again(corpus, server, tmp_path):
    publish("icbhi2017", corpus, server.folder)
    server.cut_after = 100_000
    assert "broke off" in get("icbhi2017", tmp_path, "--yes").stderr
    server.cut_after, server.asked[:] = -1, []
    assert get("icbhi2017", tmp_path, "--yes").exit_code == 0
    assert server.asked == ["/ICBHI_final_database.zip"]


def test_a_missing_file_and_a_web_page_are_explained(server, tmp_path):
    assert "answered 404" in get("sprsound", tmp_path, "--yes").stderr
    (server.folder / PurePosixPath(named("sprsound").publisher.addresses[0]).name).write_text(
        "<html>Log in</html>"
    )
    assert "not a zip file" in get("sprsound", tmp_path, "--yes").stderr


def test_an_existing_folder_is_never_touched(server, tmp_path):
    (tmp_path / "sprsound").mkdir()
    assert "never overwritten" in get("sprsound", tmp_path, "--yes").stderr
    assert not server.asked


def test_an_archive_stays_inside_its_folder_and_its_limit(corpus, server, tmp_path, monkeypatch):
    pack(server.folder / "kauh.zip", corpus / "kauh")
    with zipfile.ZipFile(server.folder / "kauh.zip", "a") as archive:
        archive.writestr("../../../stray.txt", "x")
    assert get("kauh", tmp_path / "data", "--from", server.folder).exit_code == 0
    assert list(tmp_path.rglob("stray.txt")) == [tmp_path / "data" / "kauh" / "stray.txt"]
    monkeypatch.setattr(download, "LARGEST_UNPACKED_BYTES", 1000)
    assert "unpacks to" in get("kauh", tmp_path / "small", "--from", server.folder).stderr


def test_readers_name_what_is_missing_or_malformed(tmp_path):
    with pytest.raises(StethoError, match=r"ICBHI_challenge_train_test\.txt.*docs/data\.md"):
        read_corpus(tmp_path, [named("icbhi2017")])
    (tmp_path / "icbhi2017").mkdir()
    (tmp_path / "icbhi2017" / "ICBHI_challenge_train_test.txt").write_text("one two three")
    with pytest.raises(StethoError, match="not as published"):
        read_corpus(tmp_path, [named("icbhi2017")])
