"""Weights, datasets and models from a server on the loopback interface, and from archives."""

import hashlib
import http.server
import io
import json
import os
import subprocess
import sys
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest import mock

import numpy as np
import pytest

import yuloh as paddle
from tests.support import vision_files
from tests.support.archives import tarred
from yuloh.utils import download
from yuloh.vision.models import _pretrained

COMMIT = "c" * 40


class Handler(http.server.BaseHTTPRequestHandler):
    def do_HEAD(self):
        body = self.server.files.get(self.path.partition("?")[0])
        self.server.asked.append(self.path)
        self.send_response(404 if body is None else 200)
        self.send_header("Content-Length", len(body or b""))
        self.send_header("ETag", md5(body or b""))
        self.send_header("X-Repo-Commit", COMMIT)
        self.end_headers()
        return body or b""

    def do_GET(self):
        body = self.do_HEAD()
        self.server.cuts -= 1
        self.wfile.write(body[: len(body) // 2] if self.server.cuts >= 0 else body)

    def log_message(self, *args):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.setattr(download, "WEIGHTS_HOME", str(tmp_path / "weights"))
    monkeypatch.setattr(paddle.hub, "HUB_DIR", str(tmp_path / "hub"))
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as served:
        served.files, served.asked, served.cuts = {}, [], 0
        served.url = f"http://127.0.0.1:{served.server_port}"
        threading.Thread(target=served.serve_forever, args=[0.01]).start()
        yield served
        served.shutdown()


def md5(data):
    return hashlib.md5(data).hexdigest()


def saved(state):
    paddle.save(state, stream := io.BytesIO())
    return stream.getvalue()


def test_a_file_arrives_whole_or_not_at_all(server, tmp_path, capsys):
    server.files["/w.bin"] = data = bytes(range(256)) * 99
    url, home = f"{server.url}/w.bin", tmp_path / "weights"
    server.cuts = 3
    with pytest.raises(RuntimeError, match=f"ended after {len(data) // 2} of"):
        download.get_weights_path_from_url(url)
    with pytest.raises(RuntimeError, match="checksum"):
        download.get_weights_path_from_url(url, "0" * 32)
    with pytest.raises(RuntimeError, match="404"):
        download.get_weights_path_from_url(f"{url}2")
    assert not os.listdir(home)
    (home / "w.bin").write_bytes(b"stale")
    server.cuts = 1
    assert Path(download.get_weights_path_from_url(url, md5(data))).read_bytes() == data
    assert "w.bin: 100%" in capsys.readouterr().err
    server.asked.clear()
    download.get_weights_path_from_url(url, md5(data))
    assert not server.asked


def test_pretrained_weights(server, monkeypatch):
    make = paddle.vision.models.squeezenet1_1
    state = make().state_dict()
    server.files["/net.pdparams"] = data = saved(state)
    monkeypatch.setitem(_pretrained.WEIGHTS, "squeezenet1_1", (server.url, "net", md5(data)))
    np.testing.assert_array_equal(make(pretrained=True).parameters()[0], next(iter(state.values())))
    with pytest.raises(AssertionError, match=r"mobilenet_v2 at scale 0\.5"):
        paddle.vision.models.mobilenet_v2(pretrained=True, scale=0.5)
    assert set(_pretrained.WEIGHTS) == {*filter(str.islower, paddle.vision.models.__all__)} - {
        "vgg11",
        "vgg13",
    }


def test_a_dataset(server, dataset_cache, tmp_path, monkeypatch):
    mnist = paddle.vision.datasets.MNIST
    monkeypatch.setattr(mnist, "URL_PREFIX", f"{server.url}/")
    with pytest.raises(FileNotFoundError, match=r"download failed.*404.*image_path"):
        mnist(mode="test")
    for part, file in zip(("IMAGE", "LABEL"), map(Path, vision_files.mnist(tmp_path, "t10k")), strict=True):
        server.files[f"/{file.name}"] = file.read_bytes()
        monkeypatch.setattr(mnist, f"TEST_{part}_MD5", md5(file.read_bytes()))
    assert len(mnist(mode="test")) == len(mnist(mode="test", download=False)) == 100


@pytest.mark.parametrize("name, data", [("../x", b"1"), ("/x", b"1"), ("a\\..\\..\\x", b"1"), ("link", None)])
def test_an_archive_cannot_reach_outside_its_folder(server, tmp_path, name, data):
    server.files["/bad.tar"] = tarred({"fine": b"1", name: data})
    with pytest.raises(ValueError, match=r"outside its folder|a link"):
        download.get_path_from_url(f"{server.url}/bad.tar", str(tmp_path / "in"))
    assert [file.name for file in tmp_path.rglob("*") if file.is_file()] == ["bad.tar"]


def test_a_hub_repository(server, monkeypatch):
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        archive.writestr("name-dev/hubconf.py", 'def twice(x):\n    "Doubles."\n    return 2 * x\n')
    server.files["/owner/name/dev.zip"] = stream.getvalue()
    monkeypatch.setitem(paddle.hub._HOSTS, "github", (server.url + "/{}/{}.zip", "main"))
    assert paddle.hub.list("owner/name:dev") == ["twice"]
    assert paddle.hub.help("owner/name:dev", "twice") == "Doubles."
    assert paddle.hub.load("owner/name:dev", "twice", x=4) == 8
    assert len(server.asked) == 1
    data = saved({"w": paddle.ones([2])})
    server.files[name := f"/w-{hashlib.sha256(data).hexdigest()[:8]}.pdparams"] = data
    assert paddle.hub.load_state_dict_from_url(server.url + name, check_hash=True)["w"].tolist() == [1, 1]


@pytest.fixture
def model_files(tmp_path):
    layer = paddle.nn.Linear(2, 1, paddle.nn.initializer.Constant(3))
    paddle.jit.save(layer, str(tmp_path / "saved/inference"), [paddle.static.InputSpec([None, 2], name="x")])
    return {file.name: file.read_bytes() for file in (tmp_path / "saved").glob("inference*")}


def test_a_model_in_an_archive(model_files, tmp_path):
    data = tarred({f"det_infer/{name}": item for name, item in model_files.items()} | {"._det_infer": b"?"})
    (archive := tmp_path / "det_infer.tar").write_bytes(data)
    predictor = paddle.inference.create_predictor(paddle.inference.Config(str(archive)))
    x = paddle.ones([1, 2])
    assert predictor.run([x])[0].tolist() == paddle.jit.load(str(archive))(x).tolist() == [[6]]
    archive.write_bytes(data[:700])
    with pytest.raises(ValueError, match=r"det_infer\.tar is damaged"):
        paddle.jit.load(str(archive))


def test_a_model_on_the_hub(server, model_files, tmp_path):
    pytest.importorskip("huggingface_hub")
    info = {"id": "owner/name", "sha": COMMIT, "siblings": [{"rfilename": name} for name in model_files]}
    tree = [
        {"type": "file", "path": name, "size": len(data), "oid": md5(data)}
        for name, data in model_files.items()
    ]
    server.files["/api/models/owner/name/revision/main"] = json.dumps(info).encode()
    server.files[f"/api/models/owner/name/tree/{COMMIT}"] = json.dumps(tree).encode()
    server.files |= {f"/owner/name/resolve/{COMMIT}/{name}": data for name, data in model_files.items()}
    np.save(tmp_path / "x.npy", np.ones((1, 2), np.float32))
    settings = {"HF_ENDPOINT": server.url, "HF_HOME": str(tmp_path), "HF_HUB_DISABLE_TELEMETRY": "1"}
    command = [sys.executable, "-m", "yuloh", "run", "hf://owner/name", "--input", "x=x.npy", "-o", "out.npz"]
    subprocess.run(command, env=os.environ | settings, cwd=tmp_path, check=True)
    assert [item.tolist() for item in np.load(tmp_path / "out.npz").values()] == [[[6]]]


@pytest.mark.parametrize("top", ["", "top/"])
def test_several_may_fetch_and_unpack_at_once(server, tmp_path, top):
    files = {f"{top}{folder}/{name}": name.encode() for folder in "abc" for name in "xyz"}
    server.files["/data.tar"] = tarred(files)

    def fetch(root):
        folder = Path(download.get_path_from_url(f"{server.url}/data.tar", str(root)))
        return [(folder / name.removeprefix(top)).read_bytes() for name in files]

    with ThreadPoolExecutor(6) as pool:
        for attempt in range(5):
            assert [*pool.map(fetch, [tmp_path / str(attempt)] * 6)] == [[*files.values()]] * 6


def test_an_interrupted_unpacking_is_not_taken_for_a_whole_one(server, tmp_path, monkeypatch):
    server.files["/data.tar"] = tarred({"a": b"1", "b": b"2"})
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("shutil.copyfileobj", mock.Mock(side_effect=KeyboardInterrupt))
        download.get_path_from_url(f"{server.url}/data.tar", str(tmp_path))
    folder = download.get_path_from_url(f"{server.url}/data.tar", str(tmp_path))
    assert sorted(os.listdir(folder)) == ["a", "b"]
