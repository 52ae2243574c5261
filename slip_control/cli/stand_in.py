"""`slip-control stand-in`."""

import os
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import Annotated

import typer

from slip_control.cli.common import Overrides, ScenarioName, Seed, warn
from slip_control.errors import InputError

_OPTIONS = {"master_uri": "--master", "ros1_host": "--host", "side": "--side"}


def stand_in(
    scenario: ScenarioName = "rigid_cup",
    overrides: Overrides = None,
    seed: Seed = 0,
    bag: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Publish this ROS 1 bag's frames instead.")
    ] = None,
    side: Annotated[str, typer.Option(metavar="right|left", help="Which hand.")] = "right",
    master: Annotated[
        str | None,
        typer.Option(metavar="URI", help="Join this ROS 1 master instead of starting one."),
    ] = None,
    port: Annotated[
        int,
        typer.Option(
            metavar="N", min=0, max=65535, help="Its own master's port; 0 takes a free one."
        ),
    ] = 11311,
    host: Annotated[
        str,
        typer.Option(metavar="ADDRESS", help="This computer's address, if --master is on another."),
    ] = "",
    log: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Log the simulator's truth and the targets received."),
    ] = None,
    hand_trajectory: Annotated[
        bool,
        typer.Option(
            "--hand-trajectory",
            help="Overwrite commands, as Shadow's default trajectory controller does.",
        ),
    ] = False,
) -> None:
    """Simulate the Shadow Hand's ROS 1 driver, for a rehearsal."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Idle BLAS threads would spin.
    from slip_control.ros.shadow.ros1.rpc import LOOPBACK, RpcError, call, own_host
    from slip_control.ros.shadow.ros1.shadow import Hand
    from slip_control.ros.shadow.stand_in.driver import Driver
    from slip_control.ros.shadow.stand_in.log import LogWriter
    from slip_control.ros.shadow.stand_in.master import Master
    from slip_control.ros.shadow.stand_in.relay import Relay
    from slip_control.ros.shadow.stand_in.sources import BagSource, SimSource
    from slip_control.trials.scenario import load_scenario

    chosen = load_scenario(scenario, overrides or ())
    chosen.require_reference_rig("stand-in", any_mount=True)
    if host and master is None:
        raise InputError("--host", None, "needs --master; the stand-in's own stays on loopback")
    try:
        hand = Hand(side)
        host = LOOPBACK if master is None else own_host(master, host)
        if master is not None:
            call(master, "getPid", "/stand_in")
    except InputError as error:
        raise InputError(_OPTIONS[error.source], error.field, error.cause) from error
    except RpcError as error:
        raise InputError("--master", None, str(error)) from error
    source = BagSource(bag, hand.tactile, chosen.grasp.home()) if bag else SimSource(chosen, seed)

    with ExitStack() as stack, suppress(KeyboardInterrupt):
        uri = master or stack.enter_context(closing(Master(port))).uri
        writer = stack.enter_context(closing(LogWriter(log)))
        driver = Driver(source, hand, seed, writer, warn, hand_trajectory)
        relay = Relay(f"stand_in_{hand.prefix}", uri, host, driver.published, driver.subscribed)
        stack.callback(relay.close)
        print(f"A {side} hand stands in at {uri}", flush=True)
        driver.run(relay)


COMMANDS = {"stand-in": stand_in}
