import hashlib
import io
import json
import os
import re
import shutil
import ssl
import subprocess
import sys
import tarfile

import pytest

import miniature
from helpers import real_data
from loopback import TOKEN, hub_environment, serving
from miniature import seven_zipped, tarred, zipped
from shapecode.datasets import download, fetching
from shapecode.datasets.download import unpack
from shapecode.datasets.sources import Sources
from shapecode.runner.settings import resolve_settings
from shapecode.support.bundle import bundled_yaml
from shapecode.support.errors import BadFileError, ShapecodeError

CONTENT = bytes(range(256)) * 40
ARCHIVE = zipped({"ModelNet40/bed/train/a.off": CONTENT, "__MACOSX/ModelNet40/._bed": b""})
CHECKSUM = f"sha256:{hashlib.sha256(ARCHIVE).hexdigest()}"
ROW = bundled_yaml("config/datasets.yaml")["modelnet40"]
STAGE = "shapecode.support.command", "shapecode.datasets.download:download"


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(fetching.time, "sleep", lambda _: None)
    with serving({"/ModelNet40.zip": ARCHIVE}) as running:
        yield running


def sources(folder, **changes):
    given = {
        "folder": str(folder / "downloads"),
        "timeout": 0.3,
        "checksums": {"modelnet40": CHECKSUM},
    }
    settings = resolve_settings({"downloads": given | changes})
    return Sources(folder / "data", settings.downloads, settings.sources)


def obtain(folder, **changes):
    download.download(folder / "outcome", sources(folder, **changes).recipe("modelnet40"))
    return (folder / "outcome").read_text()


def files_under(folder):
    return {
        path.relative_to(folder).as_posix()
        for path in folder.rglob("*")
        if path.is_file() and path.suffix != ".lock"
    }


@pytest.mark.parametrize("faults", [[], ["redirect"], ["stall"], ["cut", "page", "busy"]])
def test_a_download_gets_past_passing_faults(tmp_path, server, faults):
    server.faults["/ModelNet40.zip"] = list(faults)
    assert obtain(tmp_path, mirror=server.address) == ""
    assert len(server.requests) == len(faults) + 1
    assert files_under(tmp_path / "downloads") == {"ModelNet40/bed/train/a.off"}
    assert (tmp_path / "downloads/ModelNet40/bed/train/a.off").read_bytes() == CONTENT


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("stall", "stopped answering"),
        ("cut", "cut off"),
        ("page", "a web page"),
        ("busy", "HTTP 503"),
    ],
)
def test_a_lasting_fault_is_named_and_leaves_no_data(tmp_path, server, capsys, fault, cause):
    server.faults["/ModelNet40.zip"] = ["redirect", fault] * 2
    assert cause in obtain(tmp_path, mirror=server.address, retries=1)
    assert not (tmp_path / "downloads/ModelNet40").exists()
    assert "secret" not in capsys.readouterr().err
    assert obtain(tmp_path, mirror=server.address) == ""


def test_other_content_is_refused_by_its_checksum(tmp_path, server):
    assert "has the md5" in obtain(tmp_path, mirror=server.address, checksums={})
    assert "HTTP 404" in obtain(tmp_path, addresses={"modelnet40": f"{server.address}/gone.zip"})
    assert not (tmp_path / "downloads/ModelNet40").exists()


def test_an_archive_placed_by_hand_is_unpacked_and_left_as_it_was(tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data/ModelNet40.zip").write_bytes(ARCHIVE)
    assert "unpacks the archive" in sources(tmp_path, enabled=False).advice("modelnet40")
    assert obtain(tmp_path, enabled=False) == ""
    assert files_under(tmp_path / "data") == {"ModelNet40.zip"}
    assert sources(tmp_path).lacking(sources(tmp_path).located(ROW)) == []


def test_a_mirror_may_be_a_folder(tmp_path):
    (tmp_path / "ModelNet40.zip").write_bytes(ARCHIVE)
    assert obtain(tmp_path, mirror=str(tmp_path)) == ""
    assert (tmp_path / "ModelNet40.zip").exists()


def test_a_copy_under_data_is_used_where_it_lies(tmp_path):
    assert sources(tmp_path).lacking(ROW) == ["modelnet40"]
    (tmp_path / "data/ModelNet40/bed").mkdir(parents=True)
    assert sources(tmp_path).lacking(ROW) == []
    assert sources(tmp_path).located(ROW) == ROW


def test_every_set_has_a_source_with_terms_a_size_and_a_step(tmp_path):
    tables = (
        bundled_yaml(f"config/{name}.yaml") for name in ("datasets", "annotated", "deformable")
    )
    needed = {
        name
        for table in tables
        for row in table.values()
        for name in sources(tmp_path).lacking(row)
    }
    assert needed == set(bundled_yaml("config/downloads.yaml"))
    advice = {name: sources(tmp_path).advice(name) for name in needed}
    assert "hf auth login" in advice["shapenet"] and "25 GB" in advice["shapenet"]
    assert "unpacked as BHCP (<Category>" in advice["bhcp"] and "Research only" in advice["bhcp"]


def test_an_address_with_a_password_is_refused_without_showing_it():
    for given in ("https://me:hunter2@host/a.zip", ["https://me:hunter2@host/a.zip"]):
        with pytest.raises(ShapecodeError, match="netrc") as refusal:
            resolve_settings({"downloads": {"addresses": {"psb": given}}})
        assert "hunter2" not in str(refusal.value)


def test_addresses_are_tried_in_order_under_one_checksum(tmp_path, server, capsys):
    server.files["/other.zip"] = zipped({"ModelNet40/bed/train/a.off": b"other"})
    names = ["/gone.zip", "/other.zip", "/ModelNet40.zip", "/never.zip"]
    addresses = [f"{server.address}{name}?key=secret" for name in names]
    cause = obtain(tmp_path, addresses={"modelnet40": addresses[:2]}, retries=0)
    assert "HTTP 404" in cause and "has the sha256" in cause
    server.requests.clear()
    assert obtain(tmp_path, addresses={"modelnet40": addresses}, retries=0) == ""
    assert [path for path, _ in server.requests] == names[:3] and server.queries == {"key=secret"}
    assert "secret" not in cause + capsys.readouterr().err


def test_a_mirror_keeps_its_query(tmp_path, server):
    assert obtain(tmp_path, mirror=f"{server.address}/?key=1") == ""
    assert server.queries == {"key=1"}


def test_only_hugging_face_is_answered_with_its_login(tmp_path, server):
    server.faults["/ModelNet40.zip"] = ["forbidden"]
    assert obtain(tmp_path, mirror=server.address) == "the host refused access (HTTP 403)"


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl to make a certificate")
def test_a_bad_certificate_is_named(tmp_path):
    files = ["-keyout", tmp_path / "key", "-out", tmp_path / "certificate"]
    words = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=127.0.0.1"
    subprocess.run([*words.split(), *files], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(files[3], files[1])
    with serving({}, tls) as server:
        cause = obtain(tmp_path, mirror=server.address, timeout=10)
    assert re.fullmatch(r"the host's certificate cannot be trusted \(self.signed.*", cause)


def test_a_listing_that_never_comes_is_asked_for_again(tmp_path):
    recipe = sources(tmp_path, retries=1, timeout=1).recipe("keypointnet")
    words = ["--outcome", tmp_path / "outcome", "--recipe", json.dumps(recipe)]
    listing, file = "/api/datasets/qq456cvb/KeypointNet/tree/main", "annotations/chair.json"
    with serving({f"/datasets/qq456cvb/KeypointNet/resolve/main/{file}": b"[]"}) as server:
        server.faults[listing] = ["silence"]
        environment = hub_environment(server, tmp_path) | {"PYTHONPATH": os.environ["PYTHONPATH"]}
        command = [sys.executable, "-m", *STAGE, *words]
        subprocess.run(command, env=environment, check=True, timeout=19)
    assert (tmp_path / "downloads/KeypointNet" / file).read_bytes() == b"[]"


def test_a_copy_of_the_split_is_cut_where_the_original_ends(tmp_path):
    official = real_data("shrec17/all.csv").read_bytes()
    recipe = sources(tmp_path).recipe("shrec17")
    assert f"sha256:{hashlib.sha256(official).hexdigest()}" in recipe["checksum"]
    with serving({"/all.csv": official + b"a row of the copy's own"}) as server:
        recipe |= {"addresses": [f"{server.address}/all.csv"], "first_bytes": len(official)}
        download.download(tmp_path / "outcome", recipe)
    assert (tmp_path / "downloads/shrec17/all.csv").read_bytes() == official


def test_a_refused_token_is_explained_never_shown_and_a_later_run_resumes(tmp_path):
    def attempt(token):
        recipe = json.dumps(sources(tmp_path, retries=0, timeout=10).recipe("shapenet"))
        words = [
            "-m",
            *STAGE,
            "--outcome",
            tmp_path / "outcome",
            "--recipe",
            recipe,
        ]
        environment = hub_environment(server, tmp_path, token) | {
            "PYTHONPATH": os.environ["PYTHONPATH"]
        }
        done = subprocess.run(
            [sys.executable, *words], env=environment, text=True, capture_output=True, check=True
        )
        said = done.stdout + done.stderr + (tmp_path / "outcome").read_text()
        assert token not in said
        return said

    hub = {
        f"/datasets/ShapeNet/ShapeNetCore/resolve/main/{k}": v
        for k, v in miniature.shapenet().items()
    }
    last = hub.popitem()
    with serving(hub) as server:
        assert "refused access (HTTP 401)" in attempt("hf_a_wrong_token")
        assert "HTTP 404" in attempt(TOKEN)
        assert not (tmp_path / "downloads/ShapeNetCore.v2").exists()
        hub.update([last])
        server.requests.clear()
        assert "ready" in attempt(TOKEN)
    assert {path.rpartition("/")[2] for path, _ in server.requests if path.endswith(".zip")} == {
        "04554684.zip"
    }
    assert not any("/main/" in path for path, _ in server.requests)
    kept = files_under(tmp_path / "downloads")
    assert len(kept) == 55 + len(miniature.MODELS)
    assert all(name.endswith("/models/model_normalized.obj") for name in kept)


def test_a_mirror_is_not_sent_the_token(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", TOKEN)
    with serving({f"/{name}": data for name, data in miniature.shapenet().items()}) as mirror:
        download.download(
            tmp_path / "outcome",
            sources(tmp_path, mirror=mirror.address, timeout=10).recipe("shapenet"),
        )
    assert (tmp_path / "outcome").read_text() == ""
    assert [sent for _, sent in mirror.requests] == [None] * 55


@pytest.mark.parametrize("pack", [zipped, tarred, seven_zipped])
def test_only_the_named_folder_is_unpacked_and_only_from_a_whole_archive(tmp_path, pack):
    archive = tmp_path / "archive"
    archive.write_bytes(pack({"top/set/a/b.off": CONTENT, "top/other.txt": b"no"}))
    unpack(archive, "set", ["*"], tmp_path / "out/set")
    assert files_under(tmp_path / "out") == {"set/a/b.off"}
    with pytest.raises(BadFileError, match="no folder named absent"):
        unpack(archive, "absent", ["*"], tmp_path / "out/absent")
    archive.write_bytes(archive.read_bytes()[:-40])
    with pytest.raises(BadFileError, match="archive"):
        unpack(archive, "set", ["*"], tmp_path / "out/cut")
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["set"]


@pytest.mark.parametrize("pack", [zipped, tarred])
def test_a_path_that_leads_outside_is_refused(tmp_path, pack):
    (tmp_path / "archive").write_bytes(pack({"set/a": b"a", "set/../../../outside": b"b"}))
    with pytest.raises(BadFileError, match="leads outside"):
        unpack(tmp_path / "archive", "set", ["*"], tmp_path / "in/here/set")
    assert files_under(tmp_path) == {"archive"}


def test_links_are_left_out(tmp_path):
    with tarfile.open(tmp_path / "archive", "w") as archive:
        link = tarfile.TarInfo("set/link")
        link.type, link.linkname = tarfile.SYMTYPE, str(tmp_path)
        archive.addfile(link)
        archive.addfile(tarfile.TarInfo("set/link/file"), io.BytesIO())
    unpack(tmp_path / "archive", "set", ["*"], tmp_path / "set")
    assert files_under(tmp_path) == {"archive", "set/link/file"}
    assert not (tmp_path / "set/link").is_symlink()
