"""`slip-control live`."""

import typer

from slip_control.cli.common import (
    AsJson,
    InBrowser,
    Listen,
    ModelFile,
    Overrides,
    ScenarioName,
    Seed,
    err,
    require_ros,
    warn,
)
from slip_control.cli.printing import show_result, show_stage
from slip_control.cli.run import OutFolder


def live(
    scenario: ScenarioName = "rigid_cup",
    overrides: Overrides = None,
    seed: Seed = 0,
    model: ModelFile = None,
    out: OutFolder = None,
    as_json: AsJson = False,
    browser: InBrowser = False,
    listen: Listen = None,
) -> None:
    """Run a simulated trial through the ROS 2 nodes, in real time.

    It is the same trial as `run`, and needs neither launch nor ros2_control. Without a ROS 2
    install, it needs the ros extra.
    """
    from slip_control.reports.monitoring.address import browser_address
    from slip_control.ros.loop_rate import at_loop_rate
    from slip_control.trials.loop import build_loop
    from slip_control.trials.outputs import fresh_folder
    from slip_control.trials.scenario import load_scenario

    if browser or listen:
        listen = listen or ""
        browser_address(listen, "--listen")
    chosen = load_scenario(scenario, overrides or ())
    if model is not None:
        chosen = chosen.with_settings({"detector.model": model}, "--model")
    chosen, left_out = chosen.as_simulated()
    for message in left_out:
        warn(message)
    if (averaged := at_loop_rate(chosen)) is not chosen:
        rates_hz = [one.rig().sensor.rate_hz for one in (chosen, averaged)]
        err.print("The sensor's {:g} frames a second are averaged down to {:g}.".format(*rates_hz))
        chosen = averaged
    build_loop(chosen)
    require_ros("live")
    from slip_control.ros.live import LiveError, run_live

    folder = out or fresh_folder(chosen.name, seed)
    try:
        result = run_live(chosen, seed, folder, show_stage, err.print, listen)
    except LiveError as error:
        err.print(f"error: {error}", style="red")
        raise typer.Exit(1) from error
    show_result(result, folder, as_json)


COMMANDS = {"live": live}
