"""The whole real path on one machine: stand-in, ROS 1, bridge, ROS 2, loop, and back."""

from contextlib import ExitStack, closing
from pathlib import Path

from std_msgs.msg import String

from slip_control.ros import names, qos
from slip_control.ros.children import Children
from slip_control.ros.shadow.stand_in.log import read_log
from slip_control.ros.shadow.stand_in.master import Master
from slip_control.ros.shadow.stand_in.remote import StandIn
from slip_control.stored import save_json
from slip_control.tactile.calibration import SIMULATED, load_calibration
from support.ros_probe import Graph


class Rehearsal:
    """A context manager. The environment must already name a private ROS domain.

    The stand-in's sensors are the simulator's, so the loop is given their calibration as a file.
    """

    def __init__(self, folder: Path, seed, changes=(), *, log=True):
        self._folder, self._seed = folder, seed
        self._log = folder / "stand_in.jsonl" if log else None
        save_json(folder / "calibration.json", load_calibration(SIMULATED))
        self._changes = list(changes)
        self._set = " ".join([*changes, f"grip.calibration={folder / 'calibration.json'}"])
        self.nodes = {}

    def __enter__(self):
        with ExitStack() as stack:
            self.master = stack.enter_context(closing(Master()))
            self.graph = stack.enter_context(Graph())
            printed = stack.enter_context((self._folder / "nodes.log").open("w"))
            self._children = stack.enter_context(Children(log=printed))
            self.statuses, self.diagnostics = self.graph.statuses(), self.graph.diagnostics()
            self.stages = self.graph.collect(String, names.TASK_STAGE, qos.LOG, lambda m: m.data)
            for node in ("bridge", "control", "task"):
                self.start(node)
            arguments = ["--seed", str(self._seed), *(f"--set={one}" for one in self._changes)]
            self.hand = stack.enter_context(closing(StandIn(self.master.uri, arguments, self._log)))
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *exception):
        self._stack.close()

    def start(self, node):
        folder = self._folder
        parameters = {
            "bridge": {"master_uri": self.master.uri, "direct": True, "arm": True},
            "control": {"set": self._set, "state_file": str(folder / "control.state")},
            "task": {"set": self._set, "seed": self._seed, "out": str(folder), "record": False},
            "recorder": {"black_box": str(folder / "black_box")},
        }
        self.nodes[node] = self._children.start(node, **parameters.get(node, {}))

    def kill(self, node):
        self.nodes[node].kill()
        self.nodes[node].wait()

    def await_stage(self, *stages):
        """Until the task has come to one of these, or has ended."""
        self.graph.until(
            lambda: set(stages) & set(self.stages) or self.nodes["task"].poll() is not None,
            f"the task's {stages[0]} stage",
            300,
        )

    def log(self):
        return read_log(self._log)
