import json
from concurrent.futures import Executor, Future
from types import SimpleNamespace

import pytest

from slip_control.errors import InputError
from slip_control.handling.images import make_images, running
from support.picture_sets import SETTINGS, write_inputs


class SameProcess(Executor):
    """A pool that spares each test a worker's start. An OpenGL context must keep to one thread."""

    name = "this process"

    def capacity(self):
        return 1

    def submit(self, fn, *args):
        future = Future()
        future.set_result(fn(*args))
        return future


@pytest.fixture
def same_process(monkeypatch, pictures):
    monkeypatch.setattr(running, "open_pool", lambda *_: SameProcess())


@pytest.fixture(scope="session")
def pictures(tmp_path_factory):
    """Seven pictures in rounds of three, by a real worker, through a lens with distortion."""
    pytest.importorskip("trimesh")
    inputs = tmp_path_factory.mktemp("pictures")
    meshes = [write_inputs(inputs)]
    settings = [*SETTINGS, f"camera.model={inputs / 'camera.yaml'}"]
    try:
        summary = make_images(meshes, 7, inputs / "set", settings, workers=1)
    except InputError as error:
        if "OpenGL" not in str(error):
            raise
        pytest.skip("needs OpenGL: install libosmesa6")
    return SimpleNamespace(
        folder=inputs / "set",
        coco=json.loads((inputs / "set/annotations.json").read_text()),
        summary=summary,
        arguments=[*meshes, *(f"--set={one}" for one in settings)],
    )
