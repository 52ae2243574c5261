"""Finds a ROS domain that no other trial on this machine is using."""

import socket
from collections.abc import Iterator
from contextlib import contextmanager

from slip_control.errors import InputError

_DOMAINS = range(69, 19, -1)
_DISCOVERY_PORT, _PORTS_PER_DOMAIN = 7410, 250


@contextmanager
def free_domain() -> Iterator[dict[str, str]]:
    """Hold a domain for the block, and yield the environment that joins it on loopback only."""
    for domain in _DOMAINS:
        with socket.socket(socket.AF_UNIX) as claim:
            try:
                claim.bind(f"\0slip_control_domain_{domain}")  # The kernel frees it when we end.
                with socket.socket(type=socket.SOCK_DGRAM) as first_participant:
                    port = _DISCOVERY_PORT + _PORTS_PER_DOMAIN * domain
                    first_participant.bind(("127.0.0.1", port))
            except OSError:
                continue
            yield {
                "ROS_DOMAIN_ID": str(domain),
                "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST",
                "ROS_STATIC_PEERS": "",
            }
            return
    raise InputError(
        "ROS_DOMAIN_ID", None, f"domains {_DOMAINS[-1]} to {_DOMAINS[0]} are all in use"
    )
