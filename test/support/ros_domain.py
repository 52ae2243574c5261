from contextlib import contextmanager

from slip_control.ros.domain import free_domain


@contextmanager
def private_domain(folder):
    """The environment of a ROS graph that is alone on its domain, with its files in `folder`."""
    with free_domain() as environment:
        yield environment | {"ROS_HOME": str(folder / "ros"), "XDG_RUNTIME_DIR": str(folder)}
