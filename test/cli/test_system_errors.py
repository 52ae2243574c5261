"""What the system may refuse, or leave behind: each ends in a result or in one message."""

import errno
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numba
import pytest

from slip_control import caches, compile_notice
from slip_control.cli.arguments import check_named_files
from slip_control.compiled import compiled
from slip_control.errors import InputError
from slip_control.files import new_file, new_files
from slip_control.limits import LIST_BYTES
from slip_control.trials.outputs import fresh_folder

LONG = "x" * 300
WRITER = """
import sys, pathlib
from slip_control.files import new_files
with new_files(pathlib.Path(sys.argv[1]), ["a"]) as scratch:
    (scratch / "a").touch()
    print(flush=True)
    input()
"""


@pytest.fixture
def own_temporary_files(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    return tmp_path / f"slip_control-{os.getuid()}"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("run /dev/zero", "is a device or a pipe"),
        ("detect pipe", "is a device or a pipe"),
        ("run --set object.mesh=pipe", "is a device or a pipe"),
        (f"run {LONG}", "File name too long"),
        (f"run --model {LONG}", "File name too long"),
        (f"identify {LONG} --out a", "File name too long"),
        (f"train labels.csv --out new/{LONG}", "File name too long"),
        ("sweep --vary grip.margin=1:2:0.0001 --repeats 99 --out a", "990,099 trials"),
    ],
    ids=range(8),
)
def test_exit_2_with_one_message(cli, arguments, message):
    os.mkfifo("pipe")
    status, out, err = cli(*arguments.split())
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err


def test_the_first_look_leaves_alone_what_is_no_input_of_ours(tmp_path):
    large = tmp_path / "large.mcap"
    large.touch()
    os.truncate(large, LIST_BYTES.most + 1)
    check_named_files(["detect", "train", str(large), "--set", "grip.options.log=/dev/null"])
    with pytest.raises(InputError, match="the limit for a table of labels"):
        check_named_files(["train", str(large)])


def test_a_folder_that_cannot_be_entered(cli, monkeypatch):
    stat = Path.stat

    def locked(path, **options):
        if "locked" in path.parts:  # The tests may run as root, whom nothing keeps out.
            raise PermissionError(errno.EACCES, "Permission denied", str(path))
        return stat(path, **options)

    monkeypatch.setattr(Path, "stat", locked)
    for arguments in (("run", "locked/a.yaml"), ("identify", "locked/a", "--out", "b")):
        status, _, err = cli(*arguments)
        assert (status, "locked/a" in err, err.count("\n")) == (2, True, 1)


def test_standard_output_that_is_full_or_unread(cli, monkeypatch):
    with Path("/dev/full").open("w") as full:
        monkeypatch.setattr(sys, "stdout", full)
        status, _, err = cli("--version")
    assert status == 2
    assert err == "error: standard output: cannot be written: No space left on device\n"
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "w") as unread:
        monkeypatch.setattr(sys, "stdout", unread)
        assert cli("--version") == (141, "", "")


def test_the_longest_name_can_be_written(tmp_path):
    with new_file(tmp_path / ("x" * 255)) as scratch:
        scratch.touch()
    assert [path.name for path in tmp_path.iterdir()] == ["x" * 255]


@pytest.mark.parametrize("same_folder", [True, False])
def test_scratch_is_cleared_after_a_kill_and_not_before(tmp_path, monkeypatch, same_folder):
    folder, pipe = tmp_path / "results" / "first", subprocess.PIPE

    def run_again(name):
        with new_files(folder if same_folder else fresh_folder(name, 0), [name]) as scratch:
            (scratch / name).touch()
        return list(tmp_path.rglob("*.partial"))

    command = [sys.executable, "-c", WRITER, folder]
    with subprocess.Popen(command, stdin=pipe, stdout=pipe) as writer:
        writer.stdout.readline()
        monkeypatch.chdir(tmp_path)
        assert len(run_again("b")) == 1
        writer.kill()
    assert run_again("c") == []
    assert folder.exists() == same_folder


def test_compiling_is_said_once_a_run_and_cached_where_nothing_else_is_writable(
    tmp_path, monkeypatch, capfd, own_temporary_files
):
    source = tmp_path / "install" / "kernel.py"
    source.parent.mkdir()
    source.write_text("def twice(x):\n    return 2 * x\n")
    (source.parent / "__pycache__").touch()  # A file in a folder's place stops root too.
    for name in ("HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(name, str(source))
    for name in ("NUMBA_CACHE_DIR", "SLIP_CONTROL_RUN"):
        monkeypatch.setenv(name, "")
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")

    def said_by_a_new_process():
        compile_notice._announce_once.cache_clear()
        names = {"__name__": "slip_control.compiled"}
        exec(compile(source.read_text(), str(source), "exec"), names)
        assert compiled(names["twice"])(2) == 4
        return capfd.readouterr().err

    assert said_by_a_new_process() == f"{compile_notice.NOTICE}\n"
    shutil.rmtree(own_temporary_files / "numba")
    assert said_by_a_new_process() == ""  # As a worker of the same run.
    compile_notice.begin_run()
    assert said_by_a_new_process() == ""  # It is cached now.


def test_a_cache_folder_that_others_can_write_is_not_used(own_temporary_files):
    assert caches.private_folder() == own_temporary_files
    own_temporary_files.chmod(0o777)
    assert caches.private_folder() is None
