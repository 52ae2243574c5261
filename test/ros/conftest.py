import importlib.util

import pytest

from support.ros_domain import private_domain

HAVE_RCLPY = importlib.util.find_spec("rclpy") is not None


@pytest.fixture
def domain(tmp_path, monkeypatch):
    """A ROS domain that no other test holds, on loopback, for this process and its children."""
    if not HAVE_RCLPY:
        pytest.skip("needs rclpy: install the ros extra, or source ROS 2 Jazzy")
    with private_domain(tmp_path) as environment:
        for name, value in environment.items():
            monkeypatch.setenv(name, value)
        yield int(environment["ROS_DOMAIN_ID"])


@pytest.fixture
def graph(domain):
    """Starts nodes as processes, and listens and talks to them."""
    from support.ros_probe import Graph

    with Graph() as running:
        yield running
