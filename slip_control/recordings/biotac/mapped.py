"""A BioTac's table whose columns a column map names."""

from pathlib import Path

from slip_control.errors import InputError
from slip_control.recordings.biotac.columns import FingerColumns
from slip_control.recordings.biotac.table import MappedTable, TableRecording
from slip_control.recordings.tables.column_map import SETTING, BiotacColumns, ColumnMap
from slip_control.recordings.tables.table import column_names, find_header
from slip_control.tactile.biotac.frame import (
    FINGERS,
    OLDER_ELECTRODES,
    SP_ELECTRODES,
    electrode_count_problem,
)


def names_fingers(column_map: ColumnMap) -> bool:
    """Whether its pads are those that BioTacs are on."""
    return set(column_map.pads) <= set(FINGERS)


def open_mapped(path: Path, column_map: ColumnMap, electrodes: int | None) -> TableRecording:
    """A finger's columns are named by channel, or are its electrodes, Pdc and any Pac in turn.

    Args:
        electrodes: How many the sensor has, if the user named it.
    """
    if strangers := [pad for pad in column_map.pads if pad not in FINGERS]:
        raise InputError(SETTING, "pads", f"{strangers[0]} is not one of {', '.join(FINGERS)}")
    if (table := find_header(path, column_map, _taxels(electrodes), OLDER_ELECTRODES)) is None:
        raise InputError(path, None, f"is no table of {OLDER_ELECTRODES} columns or more")
    header, has_no_header = column_names(table)
    try:
        fingers = {
            FINGERS.index(pad): _finger(pad, column_map, header, electrodes)
            for pad in column_map.pads
        }
        positions = [at for finger in fingers.values() for at in finger.positions]
        if len(set(positions)) < len(positions):
            raise ValueError("the map's pads name a column twice")
    except ValueError as error:
        raise InputError(path, f"line {table.header.line}", str(error)) from error
    return TableRecording(path, MappedTable(table, header, has_no_header, fingers), column_map)


def _finger(
    pad: str, column_map: ColumnMap, header: list[str], electrodes: int | None
) -> FingerColumns:
    entry, taxels = column_map.pads[pad], _taxels(electrodes)
    if isinstance(entry, BiotacColumns):
        given = {name: columns for name, columns in entry if columns is not None}
        numbered = {name: column_map.expand(one, header, taxels) for name, one in given.items()}
    else:
        positions = column_map.listed(pad, header, taxels)
        count = electrodes or _electrodes_among(len(positions), pad)
        if len(positions) < count:
            raise ValueError(f"pads.{pad} names {len(positions)} of {count} electrodes")
        numbered = {
            "electrodes": positions[:count],
            "pdc": positions[count : count + 1],
            "pac": positions[count + 1 :],
        }
    if problem := electrode_count_problem(len(numbered["electrodes"])):
        raise ValueError(f"pads.{pad} {problem}")
    for name in ("pdc", "tac", "tdc"):
        if len(numbered.get(name, ())) > 1:
            raise ValueError(f"pads.{pad}.{name} names {len(numbered[name])} columns; expected one")
    return FingerColumns({name: positions for name, positions in numbered.items() if positions})


def _electrodes_among(columns: int, pad: str) -> int:
    if columns > SP_ELECTRODES + 1:
        raise ValueError(
            f"pads.{pad} names {columns} columns, which may be either BioTac's; set robot.sensor, "
            "or name them by channel, as in {electrodes: 2-25, pdc: 26, pac: 27-46}"
        )
    return OLDER_ELECTRODES if columns <= OLDER_ELECTRODES + 1 else SP_ELECTRODES


def _taxels(electrodes: int | None) -> list[str]:
    return [f"taxel{number + 1}_z" for number in range(electrodes or SP_ELECTRODES)]
