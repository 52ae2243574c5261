"""Input past a limit is refused by its reader, and input within it is not."""

import gzip
import http.client
import os
import struct
import subprocess
import threading
from contextlib import contextmanager
from xmlrpc.client import dumps
from xmlrpc.server import SimpleXMLRPCServer

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from slip_control import limits
from slip_control.errors import InputError
from slip_control.recordings import read_labels
from slip_control.recordings.biotac.loads import read_loads
from slip_control.robot.vendor_file import read_model
from slip_control.ros.shadow.ros1 import rpc
from slip_control.sim.mesh_file import read_triangles
from slip_control.stored import read_json
from slip_control.studies.requirements.catalogue import load_requirements
from slip_control.studies.sweeps.planning import Request, make_plan
from slip_control.studies.sweeps.study import load_study
from slip_control.trials.scenario import load_scenario, parse_overrides
from slip_control.trials.task_spec import load_task
from slip_control.yaml_text import parse_yaml

ALIASES = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))
MERGES = "a0: &a0 {x: 1}\n" + "".join(
    f"a{n + 1}: &a{n + 1} {{<<: [*a{n}, *a{n}]}}\n" for n in range(25)
)
DEEP_BY_ALIAS = "a0: &a0 []\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(40))
XACRO = '<robot name="r" xmlns:xacro="http://www.ros.org/wiki/xacro">{}</robot>'
MACROS = '<xacro:macro name="m0"><a/></xacro:macro>' + "".join(
    f'<xacro:macro name="m{n + 1}">{f"<xacro:m{n}/>" * 4}</xacro:macro>' for n in range(20)
)
TETRAHEDRON = [(0, 0, 0), (1, 0, 0), (0, 1, 0), (0, 0, 1)]
STL_FACES = b"".join(
    struct.pack("<12fH", 0, 0, 0, *(x for corner in face for x in TETRAHEDRON[corner]), 0)
    for face in ((0, 2, 1), (0, 1, 3), (0, 3, 2), (1, 2, 3))
)


def read_robot(path):
    return read_model(path, "")


@pytest.fixture
def saved(tmp_path):
    def save(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return save


def test_the_table_for_the_manual_has_every_limit():
    table = limits.markdown_table()
    assert "| A YAML file | 1 MiB | Scenarios" in table
    assert "| 20 to 1,000 Hz |" in table
    assert table.count("\n") == len(limits.all_limits()) + 1


@pytest.mark.parametrize(
    ("read", "name", "size"),
    [
        (load_scenario, "a.yaml", limits.YAML_BYTES),
        (load_task, "a.yaml", limits.YAML_BYTES),
        (load_study, "a.yaml", limits.YAML_BYTES),
        (load_requirements, "a.yaml", limits.YAML_BYTES),
        (read_json, "a.json", limits.JSON_BYTES),
        (read_robot, "a.urdf", limits.XML_BYTES),
        (read_triangles, "a.stl", limits.MESH_BYTES),
        (read_labels, "a.csv", limits.LIST_BYTES),
        (read_loads, "a.csv", limits.LIST_BYTES),
    ],
)
def test_a_pipe_and_a_huge_file_are_refused_unread(tmp_path, read, name, size):
    path = tmp_path / name
    os.mkfifo(path)
    with pytest.raises(InputError, match="is a device or a pipe"):
        read(path)
    path.unlink()
    with path.open("wb") as file:
        file.truncate(size.most + 1)
    with pytest.raises(InputError, match=f"has {size.most + 1:,} bytes; .* is {size.text}"):
        read(path)


@pytest.mark.parametrize("read", [load_scenario, load_study, load_requirements])
@pytest.mark.parametrize(
    ("text", "message"),
    [
        (ALIASES, "more than 100,000 values"),
        (MERGES, "more than 100,000 values"),
        (DEEP_BY_ALIAS, "more than 32 levels"),
        ("a: " + "[" * 100_000, "more than 32 levels"),
        ("a: &a [*a]", "never ends"),
        ("grip.force_cap_n: 2\ngrip:\n  force_cap_n: 9", "line 3: grip.force_cap_n is given twice"),
        ("a: {b: {c: 1}}\na.b.c: 2", "line 2: a.b.c is given twice, first on line 1"),
        ("a:\n- {b.c: 1, b: {c: 2}}", "b.c is given twice"),
    ],
    ids=range(8),
)
def test_every_yaml_reader_refuses(saved, read, text, message):
    with pytest.raises(InputError, match=message):
        read(saved("a.yaml", text))


@pytest.mark.parametrize(
    ("text", "value"),
    [("010", 10), ("-010", -10), ("09", 9), ("0_10", 10), ("1e-3", 0.001), ("1:30", "1:30")],
)
def test_numbers_are_read_as_they_look(text, value):
    assert parse_overrides([f"grip.options.n={text}"]) == {"grip.options.n": value}
    assert parse_yaml(f"a: [{text}, '{text}']", "a", None) == {"a": [value, text]}


@given(
    st.recursive(
        st.integers() | st.floats(allow_nan=False) | st.booleans() | st.text("ab: #"),
        lambda inner: st.lists(inner) | st.dictionaries(st.text("xyz", min_size=1), inner),
        max_leaves=10,
    )
)
def test_plain_data_with_aliases_reads_back(data):
    assert parse_yaml(yaml.safe_dump([data, data]), "a", None) == [data, data]


def test_dotted_and_nested_keys_that_differ_all_count(saved):
    text = "grip.options.a: 1\ngrip.margin: 1.5\ngrip:\n  force_cap_n: 010\n  options: {b: 2}\n"
    grip = load_scenario(saved("a.yaml", text)).grip
    assert (grip.options, grip.margin, grip.force_cap_n) == ({"a": 1, "b": 2}, 1.5, 10)


def test_a_choice_in_capitals_and_an_empty_name(saved):
    scenario = load_scenario(saved("a.yaml", "name:\npour: {kind: Water}\n"))
    assert (scenario.name, scenario.pour.kind) == ("rigid_cup", "water")


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        (["grip.force_cap_n=2", "grip={force_cap_n: 9}"], "grip.force_cap_n: is given twice"),
        (["grip.options=" + "[" * 40 + "]" * 40], "more than 32 levels"),
        (["grasp.approach_m=[0,0,1e7]"], "approach_m.2: must be less than or equal to 100"),
        (["fault.at_s=1e300"], "fault.at_s: is too large"),
    ],
)
def test_set_holds_the_same_limits(overrides, message):
    with pytest.raises(InputError, match=message):
        load_scenario(overrides=overrides)


@pytest.mark.parametrize(
    ("read", "name", "content", "message"),
    [
        (read_json, "a.json", "[" * 33 + "]" * 33, "more than 32 levels"),
        (read_json, "a.json", '{"a": 1, "a": 2}', "a: is given twice"),
        (read_json, "a.json", "1" * 5000, "is not JSON"),
        (load_task, "a.yaml", f"steps: [grasp, lift{', hold' * 999}]", "1,001 steps"),
        (
            load_task,
            "a.yaml",
            "steps: [grasp, lift, knock: {force_n: 1, count: 100, gap_s: 600}]",
            "60,003 seconds",
        ),
        (read_labels, "a.csv", "file,label" + "," * 20_000, "20,002 columns"),
        (read_labels, "a.csv", "file,label\n" + "a" * 1_000_002, "more than 1,000,000 characters"),
        (read_robot, "a.urdf", "<a>" * 200, "more than 128 levels"),
        (read_robot, "a.urdf", XACRO.format("<a/>" * 100_000), "more than 100,000 elements"),
        (read_robot, "a.urdf", XACRO.format("<link/>" * 1001), "1,001 links"),
        (read_robot, "a.xacro", XACRO.format(f"{MACROS}<xacro:m20/>"), "5,000 macro calls"),
        (read_robot, "a.xacro", XACRO.format('<xacro:include filename="/dev/zero"/>'), "device"),
        (read_robot, "a.xml", '<mujoco><replicate count="999999"><body/>', "100,000 elements"),
        (read_triangles, "a.obj", "\nf 1" * 2_000_001, "2,000,001 faces"),
        (read_triangles, "a.ply", "ply\nelement face 4000000000\nend_header", "4,000,000,000"),
        (read_triangles, "a.stl", bytes(84), "has no faces"),
        (read_triangles, "a.stl", bytes(80) + b"\5\0\0\0" + STL_FACES, "cut short.* 5 faces.* 4$"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_content_past_a_limit_is_named(saved, read, name, content, message):
    with pytest.raises(InputError, match=f"({name}|zero): .*{message}"):
        read(saved(name, content))


def test_brackets_in_json_text_are_not_nesting(saved):
    assert read_json(saved("a.json", '["\\"' + "[" * 40 + '"]')) == ['"' + "[" * 40]


@pytest.mark.parametrize("header", [b"", b"solid part"])
def test_a_binary_stl_that_counts_no_faces_is_read_by_its_size(saved, header):
    mesh = read_triangles(saved("a.stl", header.ljust(80) + bytes(4) + STL_FACES))
    assert mesh.volume() == pytest.approx(1 / 6)


def test_a_text_mesh_with_old_line_ends_and_no_break_spaces(saved):
    lines = [f"v {x}\u00a0{y} {z}" for x, y, z in TETRAHEDRON] + ["f 1 3 2", "f 2 3 4"]
    mesh = read_triangles(saved("a.obj", "\r".join(lines)))
    assert list(map(tuple, mesh.vertices.tolist())) == TETRAHEDRON


def test_a_huge_sweep_is_refused_before_any_value_is_tried():
    vary = {"object.friction": "0.5:1:0.001", "no.such": range(200)}
    with pytest.raises(InputError, match="has 100,200 trials"):
        make_plan(Request(vary=vary))


@contextmanager
def serving():
    with SimpleXMLRPCServer((rpc.LOOPBACK, 0), rpc.RpcHandler) as server:
        server.register_function(lambda length: (1, "", "x" * length), "text")
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        try:
            yield server.server_address
        finally:
            server.shutdown()
            thread.join()


def test_xml_rpc_messages_have_a_limit_both_ways():
    packed = gzip.compress(dumps((1,), "text").encode())
    with serving() as (host, port):
        for headers, body, status in (
            ({"Content-Length": "100000000"}, b"", 413),
            ({"Content-Length": "-1"}, b"", 411),
            ({"Content-Encoding": "gzip"}, packed, 415),
        ):
            link = http.client.HTTPConnection(host, port, timeout=10)
            link.request("POST", "/", body, headers)
            assert link.getresponse().status == status
            link.close()
        assert len(rpc.call(f"http://{host}:{port}/", "text", 10**6)) == 10**6
        with pytest.raises(rpc.RpcError, match="the limit for an XML-RPC message"):
            rpc.call(f"http://{host}:{port}/", "text", limits.XML_RPC_BYTES.most)


def test_a_scenario_may_be_piped_in_up_to_the_limit():
    with subprocess.Popen(["echo", "object: {mass_kg: 0.07}"], stdout=subprocess.PIPE) as writer:
        assert load_scenario(f"/dev/fd/{writer.stdout.fileno()}").object.mass_kg == 0.07
    with (
        subprocess.Popen(["yes", "# More"], stdout=subprocess.PIPE) as writer,
        pytest.raises(InputError, match="the limit for a YAML file"),
    ):
        load_scenario(f"/dev/fd/{writer.stdout.fileno()}")
