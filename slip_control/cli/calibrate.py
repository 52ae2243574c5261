"""`slip-control calibrate`."""

from itertools import compress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from rich import box
from rich.table import Table
from rich.text import Text

from slip_control.cli import common
from slip_control.cli.common import AsJson, Overrides
from slip_control.errors import InputError
from slip_control.files import require_new_file

if TYPE_CHECKING:
    from slip_control.learning.calibrate import FingertipFit
    from slip_control.learning.calibrate_forces import ForceMapFit
    from slip_control.tactile.calibration import Calibration
    from slip_control.tactile.sensor import SensorSetup


def calibrate(
    out: Annotated[Path, typer.Option(metavar="FILE", help="The calibration to write.")],
    recording: Annotated[
        Path | None,
        typer.Argument(metavar="RECORDING", help="A recording for --guided, --loads or --forces."),
    ] = None,
    table: Annotated[
        Path | None,
        typer.Option(
            "--loads",
            metavar="FILE",
            help="A CSV of known loads: finger, start_s, end_s, and force_n or mass_g.",
        ),
    ] = None,
    forces: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A force sensor's CSV: time_s, fx_n, fy_n, fz_n."),
    ] = None,
    finger: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="The pad that --forces measured, if several are pressed."
        ),
    ] = None,
    pour: Annotated[
        Path | None, typer.Option(metavar="RECORDING", help="A recording of one whole pour.")
    ] = None,
    poured_g: Annotated[
        float | None, typer.Option(metavar="GRAMS", help="The mass that was poured.")
    ] = None,
    guided: Annotated[
        bool,
        typer.Option(
            "--guided",
            help="Fit to a pour of known mass. Without RECORDING, print the steps and "
            "rehearse them in simulation.",
        ),
    ] = False,
    seed: Annotated[
        int,
        typer.Option(
            metavar="N", min=0, max=2**62, help="Chooses the simulated robot of a rehearsal."
        ),
    ] = 0,
    sensors: Annotated[
        list[str] | None,
        typer.Option(
            "--sensor",
            metavar="FINGER=NAME",
            help="The name or serial number of a finger's sensor, or none. Repeatable.",
        ),
    ] = None,
    earlier_file: Annotated[
        Path | None,
        typer.Option("--from", metavar="FILE", help="An earlier calibration to add to."),
    ] = None,
    scenario: Annotated[
        str,
        typer.Option(
            metavar="NAME", help="The scenario whose force limits the loads should reach."
        ),
    ] = "rigid_cup",
    overrides: Overrides = None,
    as_json: AsJson = False,
) -> None:
    """Calibrate the fingertips' forces and the funnel's rate.

    Use a guided pour (--guided), known loads (--loads), a force sensor (--forces) or a weighed pour
    (--pour). Name the file that it writes in the setting grip.calibration.

        slip-control calibrate pour.mcap --guided --poured-g 300 --out lab.json
        slip-control calibrate press.csv --forces forces.csv --out pad.json
    """
    if guided:
        if table or forces or pour or sensors:
            raise InputError("--guided", None, "goes alone; add the rest later, with --from")
        _require_together("RECORDING", recording, "--poured-g", poured_g)
        rehearsal = scenario, overrides or [], seed
        _guided(out, recording, poured_g or 0.0, earlier_file, rehearsal, as_json)
        return
    if table and forces:
        raise InputError("--forces", None, "cannot go with --loads; add it later, with --from")
    if recording and not (table or forces):
        raise InputError("RECORDING", None, "needs --loads as well, or --forces")
    _require_together("RECORDING", recording, "--forces" if forces else "--loads", table or forces)
    if finger and not forces:
        raise InputError("--finger", None, "needs --forces as well")
    _require_together("--pour", pour, "--poured-g", poured_g)
    if not (recording or pour or sensors):
        cause = (
            "give --guided, RECORDING and --loads or --forces, --pour and --poured-g, or --from "
            "and --sensor"
        )
        raise InputError("calibrate", None, f"nothing to do; {cause}")
    if poured_g is not None and not 0 < poured_g <= 1e5:
        raise InputError("--poured-g", None, f"must be a mass above 0 g, not {poured_g:g}")
    require_new_file(out)
    from slip_control.learning.calibrate import fit_fingertips, fit_funnel
    from slip_control.learning.calibrate_forces import fit_to_forces
    from slip_control.learning.calibration_update import updated
    from slip_control.learning.reported_forces import open_uncalibrated
    from slip_control.recordings.biotac.loads import read_loads
    from slip_control.stored import load_json, save_json
    from slip_control.tactile.biotac.sensor_names import parse_sensors, place_sensors
    from slip_control.tactile.calibration import Calibration
    from slip_control.tactile.registry import set_up_sensor
    from slip_control.trials.scenario import load_scenario, parse_overrides

    chosen = load_scenario(scenario, overrides or ())
    settings = parse_overrides(overrides or ())
    earlier = load_json(earlier_file, Calibration) if earlier_file else Calibration()
    if table and not table.exists():
        raise InputError(table, None, "does not exist")
    if source := recording or pour:
        setup = open_uncalibrated(source, settings)[1]
    else:
        setup = set_up_sensor(chosen.rig().sensor, chosen.rig().robot.hand)
    loads = read_loads(table, setup.pads) if table else []
    named = parse_sensors(sensors or (), [*dict.fromkeys([*setup.pads, *earlier.fitted])])
    warnings: list[str] = []
    mapped = []
    if recording and forces:
        mapped = [fit_to_forces(recording, forces, finger, warnings.append, settings)]
    pressed = [load.finger for load in loads] + [fit.finger for fit in mapped]
    fitted = place_sensors(earlier, named, pressed, setup.pads)
    fits, rate_kg_s = [], earlier.funnel_rate_kg_s
    if recording and table:
        fits = fit_fingertips(recording, loads, table, chosen.grip, warnings.append, settings)
    if pour and poured_g:
        rate_kg_s = fit_funnel(pour, poured_g / 1e3, warnings.append, settings)
    models = {fit.finger: fit.model for fit in fits} | {fit.finger: fit.model for fit in mapped}
    calibration = updated(earlier, fitted, models, rate_kg_s, warnings.append)
    save_json(out, calibration)
    _show(out, calibration, setup, fits, mapped, warnings, as_json)


def _guided(
    out: Path,
    recording: Path | None,
    poured_g: float,
    earlier_file: Path | None,
    rehearsal: tuple[str, list[str], int],
    as_json: bool,
) -> None:
    require_new_file(out)
    from slip_control.learning.calibrate_guided import STEPS, fit_routine
    from slip_control.recordings.rig import require_pads
    from slip_control.stored import load_json, save_json
    from slip_control.tactile.calibration import Calibration
    from slip_control.trials.scenario import load_scenario, parse_overrides
    from slip_control.trials.trial import rehearse_routine

    earlier = load_json(earlier_file, Calibration) if earlier_file else Calibration()
    name, overrides, seed = rehearsal
    through = {"grip.calibration": str(earlier_file)} if earlier.matrices else {}
    if recording:
        settings = parse_overrides(overrides) | through
        found = fit_routine(recording, poured_g / 1e3, earlier, common.warn, settings)
    else:
        scenario = load_scenario(name, overrides).with_settings(through)
        require_pads(scenario.robot.load().hand, "calibrate")
        common.err.print(Text(STEPS))
        common.warn(
            f"no RECORDING, so this rehearsal calibrates the simulated robot of seed {seed}"
        )
        found = rehearse_routine(scenario, seed, earlier)
    save_json(out, found)
    figures = found.model_dump(include={"shear_gain", "shear_gain_sd", "funnel_rate_kg_s"})
    if as_json:
        common.print_json({"file": str(out), "simulated": recording is None} | figures)
        return
    common.out.print(f"The shear reads {found.shear_gain:.2f} times the load.")
    if found.funnel_rate_kg_s:
        common.out.print(f"The funnel pours {1e3 * found.funnel_rate_kg_s:.1f} g/s.")
    common.out.print(f"Wrote {out}. Use it with the setting grip.calibration={out}")


def _require_together(first: str, one: object, second: str, other: object) -> None:
    if (one is None) != (other is None):
        given, missing = (second, first) if one is None else (first, second)
        raise InputError(given, None, f"needs {missing} as well")


def _show(
    path: Path,
    calibration: "Calibration",
    setup: "SensorSetup",
    fits: "list[FingertipFit]",
    mapped: "list[ForceMapFit]",
    warnings: list[str],
    as_json: bool,
) -> None:
    from slip_control.tactile.calibration import UNCALIBRATED_SHARE

    curved = list(compress(setup.pads, calibration.calibrated(setup.pads)))
    if bare := [finger for finger in setup.pads if finger not in curved]:
        is_biotac = setup.spec.driver == "biotac"
        share = UNCALIBRATED_SHARE if is_biotac else 1 / setup.spec.force_error.safety_factor
        kind = "from known loads " if calibration.force_maps else ""
        lowered = f"each grasp starts there from {share:.0%} of the force limits"
        warnings = [*warnings, f"no calibration {kind}for {' '.join(bare)}; {lowered}"]
    for message in warnings:
        common.warn(message)
    rate_kg_s = calibration.funnel_rate_kg_s
    if as_json:
        summary: dict[str, Any] = {
            "file": str(path),
            "fitted": calibration.fitted,
            "funnel_rate_kg_s": rate_kg_s,
        }
        summary["force_fits"] = [_figures(fit) | {"error_n": fit.model.error_n} for fit in mapped]
        common.print_json(summary | {"fits": list(map(_figures, fits)), "warnings": warnings})
        return
    headings = ("Finger", "Sensor", "Presses", "Loads, N", "Gain", "Mean error", "Worst")
    table = Table(*headings, box=box.SIMPLE_HEAD)
    by_finger = {fit.finger: fit for fit in fits}
    if calibration.matrices:
        curved = [pad for pad in curved if pad not in {fit.finger for fit in mapped}]
    for finger in curved:
        cells = ["kept"]
        if fit := by_finger.get(finger):
            cells = [str(fit.presses), f"{fit.lightest_n:.3g} to {fit.heaviest_n:.3g}"]
            cells += [f"{fit.gain:.2f}", f"{fit.error:.1%}", f"{fit.worst_error:.1%}"]
        table.add_row(finger, Text(calibration.fitted[finger]), *cells)
    if curved:
        common.out.print(table, soft_wrap=False)
    for one in mapped:
        _show_map(one)
    if rate_kg_s:
        common.out.print(f"The funnel pours {1e3 * rate_kg_s:.1f} g/s.")
    common.out.print(f"Wrote {path}. Use it with the setting grip.calibration={path}")


def _show_map(fit: "ForceMapFit") -> None:
    lag = f"{1e3 * abs(fit.lag_s):.0f} ms {'ahead of' if fit.lag_s < 0 else 'behind'} the forces"
    common.out.print(f"{fit.finger}: fitted to {fit.frames} frames, which run {lag}.")
    table = Table("", "Shear x", "Shear y", "Normal", box=box.SIMPLE_HEAD)
    for name, values in (("RMS error, N", fit.model.error_n or ()), ("Spread, N", fit.spread_n)):
        table.add_row(name, *(f"{value:.2f}" for value in values))
    common.out.print(table, soft_wrap=False)
    if fit.errors:
        gain, per_newton, cross_talk = fit.errors
        table = Table("Without it, along its own", "x", "y", "z", box=box.SIMPLE_HEAD)
        table.add_row("Gain", *(f"{value:.3g}" for value in gain))
        if per_newton:
            table.add_row("Reading for a newton", *(f"{value:g}" for value in per_newton))
        table.add_row("Shear read of pressure", *(f"{value:.1%}" for value in cross_talk))
        common.out.print(table, soft_wrap=False)


def _figures(fit: "FingertipFit | ForceMapFit") -> dict[str, Any]:
    errors = getattr(fit, "errors", None)
    return (errors._asdict() if errors else {}) | {
        name: round(value, 4) if isinstance(value, float) else value
        for name, value in vars(fit).items()
        if name not in ("model", "errors")
    }


COMMANDS = {"calibrate": calibrate}
