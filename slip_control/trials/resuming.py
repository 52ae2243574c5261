"""Moves a simulated trial's task on, and tells why it stopped."""

from slip_control.errors import InputError
from slip_control.grip.notices import Notices
from slip_control.grip.status import RefusedError
from slip_control.sim.arm_planner import UnreachableError
from slip_control.trials.scenario import Scenario
from slip_control.trials.task import Steps, Task, TaskError


def resume_script(script: Steps, task: Task, scenario: Scenario, notices: Notices) -> bool:
    """By one frame. False once the task has ended, or has stopped with a notice."""
    try:
        next(script)
    except StopIteration:
        return False
    except UnreachableError as error:
        raise InputError(scenario.name, "lab", str(error)) from error
    except (TaskError, RefusedError) as error:
        notices.add(f"the task stopped in its {task.stage} stage: {error}")
        return False
    return True
