"""setup.py, package.xml and docker/requirements.txt tell one story."""

import ast
import re
import xml.etree.ElementTree as ET
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
DECLARED = {each.text for each in ET.parse(ROOT / "package.xml").findall("exec_depend")}
FROM_APT = {
    "jinja2": "python3-jinja2",
    "matplotlib": "python3-matplotlib",
    "numpy": "python3-numpy",
    "pillow": "python3-pil",
    "pyyaml": "python3-yaml",
    "scipy": "python3-scipy",
    "xacro": "xacro",
}


def test_each_requirement_comes_from_apt_or_with_the_same_bounds_from_pip():
    required = next(
        ast.literal_eval(node.value)
        for node in ast.walk(ast.parse((ROOT / "setup.py").read_text()))
        if isinstance(node, ast.keyword) and node.arg == "install_requires"
    )
    lines = (ROOT / "docker" / "requirements.txt").read_text().splitlines()
    from_pip = {line for line in lines if line and not line.startswith("#")}
    rest = {line for line in required if re.match(r"[\w-]+", line)[0] not in FROM_APT}
    assert from_pip == rest | {"numpy>=1.26,<2"}
    assert set(FROM_APT.values()) <= DECLARED


def test_every_ros_package_that_is_imported_is_declared():
    packages = (
        r"\w+_msgs|\w+_srvs|\w+_interfaces|rclpy|launch|launch_ros|ament_index_python|tf2_ros"
    )
    sources = [*(ROOT / "slip_control").rglob("*.py"), *(ROOT / "launch").glob("*.py")]
    imported = {
        name
        for path in sources
        for name in re.findall(rf"^\s*(?:from|import) ({packages})\b", path.read_text(), re.M)
    }
    assert "rclpy" in imported
    assert imported - DECLARED == set()


def test_every_controller_hardware_plugin_and_display_is_declared():
    files = [*(ROOT / "config").glob("controllers*.yaml"), *(ROOT / "urdf").glob("*.xacro")]
    text = "".join(path.read_text() for path in [*files, ROOT / "config" / "slip_control.rviz"])
    used = set(re.findall(r"(?:type: |<plugin>|\$\(find |Class: )(\w+)[/)]", text))
    assert used - DECLARED == {"mock_components", "rviz_common"}  # In hardware_interface and rviz2.
