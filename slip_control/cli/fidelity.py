"""`slip-control fidelity`."""

from pathlib import Path
from typing import Annotated

import typer

from slip_control.cli.common import AsJson, err, out, print_json, warn


def fidelity(
    data: Annotated[
        Path, typer.Argument(metavar="DATA", help="The folder of the public BioTac data sets.")
    ],
    folder: Annotated[
        Path, typer.Option("--out", metavar="DIR", help="Where to write the report.")
    ],
    trials: Annotated[
        int,
        typer.Option(
            metavar="N", min=1, max=500, help="How many sets of five fingertips to simulate."
        ),
    ] = 12,
    seed: Annotated[
        int, typer.Option(metavar="N", min=0, max=2**62, help="The first set's seed.")
    ] = 0,
    as_json: AsJson = False,
) -> None:
    """Compare the simulated BioTac's signals with real recordings."""
    from slip_control.files import new_files
    from slip_control.studies.fidelity.discriminator import discriminate
    from slip_control.studies.fidelity.page import FILES, write_report
    from slip_control.studies.fidelity.real import real_signals
    from slip_control.studies.fidelity.report import Fidelity, compare
    from slip_control.studies.fidelity.simulated import simulated_signals

    with new_files(folder, FILES) as scratch:
        real, warnings = real_signals(data)
        for warning in warnings:
            warn(warning)
        err.print(f"Simulating {5 * trials} fingertips on a bench and in trials.")
        simulated = simulated_signals(trials, seed)
        rows = compare(real, simulated)
        report = Fidelity(
            trials=trials,
            seed=seed,
            statistics=rows,
            warnings=warnings,
            discrimination=discriminate(real, simulated),
        )
        write_report(scratch, report, real, simulated)
    if as_json:
        print_json(report.model_dump(mode="json"))
        return
    out.print(f"{'5th / 50th / 95th percentile':44}{'real':22}simulated", style="bold")
    for row in rows:
        line = f"{row.name:44}{row.real or ''!s:22}{row.simulated or ''!s:22}{row.verdict}"
        out.print(line, style="red" if row.verdict in ("below", "above") else None)
    out.print(report.summary())
    if report.discrimination:
        out.print(report.discrimination.summary())
    out.print(f"Report: {folder / FILES[0]}")


COMMANDS = {"fidelity": fidelity}
