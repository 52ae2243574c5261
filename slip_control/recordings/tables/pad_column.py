"""The column that tells which pad or topic a row is from."""

import re
from itertools import groupby

from slip_control.recordings.delimited import Row, plain_name
from slip_control.recordings.tables.column_map import ColumnMap, position_of

_NAME = re.compile(r"(field_)?(topic|pad|finger|sensor(_id|_pos)?|header_frame_id|frame_id)")


def find_pad_column(header: list[str], probe: list[Row], column_map: ColumnMap) -> int | None:
    """The map's, or else one of such a name whose values take turns.

    Those of a remark, or of a camera's `frame_id`, change but do not come back.
    """
    if column_map.pad_column:
        return position_of(column_map.pad_column, header)
    for position, cell in enumerate(header):
        if _NAME.fullmatch(plain_name(cell)):
            turns = [name for name, _ in groupby(cell_at(row, position) for row in probe)]
            if len(set(turns)) <= len(turns) // 2:
                return position
    return None


def cell_at(row: Row, position: int | None) -> str:
    """Empty if there is no such cell."""
    return "" if position is None or position >= len(row.cells) else row.cells[position].strip()
