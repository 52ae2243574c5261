"""Runs one node as a process, and ends it cleanly on Ctrl-C, on SIGTERM or at its own wish."""

import signal
import sys
from collections.abc import Callable
from typing import Any

import rclpy
from rclpy.executors import Executor, SingleThreadedExecutor
from rclpy.task import Future

from slip_control.errors import InputError, as_input_error
from slip_control.ros.base import StackNode
from slip_control.ros.context import init_ros


def make_executor(**options: Any) -> Executor:
    """The events executor where rclpy has it, since it takes a third of the CPU.

    Never the multi-threaded one, which stalls timers.
    """
    try:
        from rclpy.experimental import EventsExecutor
    except ImportError:
        return SingleThreadedExecutor(**options)
    return EventsExecutor(**options)


def run_node(make: Callable[[], StackNode]) -> int:
    """Spin the node that `make` builds, and give the process's exit status."""
    signals: list[int] = []
    # A flag and not an exception, so that a second Ctrl-C cannot cut a file short.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda caught, _: signals.append(caught))
    try:
        init_ros()
        node = make()
        executor = make_executor()
        executor.add_node(node)
        if node.real_time:
            node.real_time.apply()
        never = Future()
        try:
            while not signals and node.exit_code is None:
                if node.real_time:  # Coming back here after each message would slow it.
                    executor.spin_until_future_complete(never, timeout_sec=0.1)
                else:
                    executor.spin_once(timeout_sec=0.1)
        finally:
            if node.real_time:
                node.real_time.end()
            node.close()
            executor.remove_node(node)
            node.destroy_node()
        return node.exit_code or 0
    except (InputError, OSError) as error:
        print(f"error: {as_input_error(error)}", file=sys.stderr)
        return 2
    finally:
        rclpy.try_shutdown()
