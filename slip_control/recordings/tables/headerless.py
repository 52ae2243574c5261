"""The advice for a table of numbers without a header."""

from pathlib import Path

from slip_control.errors import InputError
from slip_control.recordings.delimited import find_table, trimmed
from slip_control.recordings.tables.column_map import SETTING
from slip_control.recordings.tables.table import column_names, is_split
from slip_control.tactile.biotac.frame import OLDER_ELECTRODES, SP_ELECTRODES

_FEWEST_COLUMNS = 3


def refuse_if_headerless(path: Path, channels: int = 0) -> None:
    """`channels` is how many a pad has, if a sensor other than the BioTac is named."""
    table = find_table(path, lambda cells: len(trimmed(cells)) * is_split(cells))
    if table is None:
        return
    names, has_no_header = column_names(table)
    width = len(names)
    if width < _FEWEST_COLUMNS or not (has_no_header or names[-1].strip().isdecimal()):
        return
    count = channels or (SP_ELECTRODES if width >= SP_ELECTRODES else OLDER_ELECTRODES)
    first = 1 + (width % count > 0)
    span = f"{first}-{first + count - 1}"
    pad = f"left: {span}" if channels else f"ff: {{electrodes: {span}}}"
    example = f"--columns '{{{'time: 1, ' * (first > 1)}pads: {{{pad}}}}}'"
    cause = (
        f"has {width} columns of numbers and no header that names them. Say which hold what in a "
        f"column map ({SETTING}), such as {example}"
    )
    if not channels:
        cause += " for a BioTac; for another sensor, set robot.sensor too"
    raise InputError(path, None, cause)
