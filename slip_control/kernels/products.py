"""A small matrix product whose sums are taken in order, for filters and networks in kernels.

BLAS would reorder the sums, and its call costs more than these sizes take. A plain loop loads and
stores each sum at every term. Here a tile of sums stays in vector registers throughout.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils

from slip_control.kernels import helper

_ROWS, _LANES, _WIDE = 5, 8, 32
"""Five rows of eight sums, or one row of 32, keep the adders busy and fit the registers."""


def _tile(rows: int, lanes: int) -> Any:
    """`add_products` for the `rows` × `lanes` sums that begin at a given row and column."""

    @extending.intrinsic
    def add_tile(_: Any, left: Any, right: Any, sums: Any, row: Any, column: Any) -> Any:
        return types.none(left, right, sums, types.intp, types.intp), emit

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kinds, (row, column) = signature.args, arguments[3:]
        arrays = [context.make_array(kinds[at])(context, builder, arguments[at]) for at in range(3)]
        vector = ir.VectorType(context.get_data_type(kinds[2].dtype), lanes)
        first_lane = ir.Constant(ir.VectorType(cgutils.int32_t, lanes), None)

        def address(array: int, indices: list[Any], of: Any) -> Any:
            item = cgutils.get_item_pointer(context, builder, kinds[array], arrays[array], indices)
            return builder.bitcast(item, of.as_pointer())

        tile = [builder.add(row, row.type(offset)) for offset in range(rows)]
        places = [address(2, [one, column], vector) for one in tile]
        totals = [cgutils.alloca_once_value(builder, builder.load(at, align=1)) for at in places]
        with cgutils.for_range(builder, builder.extract_value(arrays[0].shape, 1)) as term:
            factors = builder.load(address(1, [term.index, column], vector), align=1)
            for one, total in zip(tile, totals, strict=True):
                value = builder.load(address(0, [one, term.index], vector.element))
                spread = builder.insert_element(vector(None), value, cgutils.int32_t(0))
                spread = builder.shuffle_vector(spread, spread, first_lane)
                product = builder.fmul(spread, factors)
                builder.store(builder.fadd(builder.load(total), product), total)
        for place, total in zip(places, totals, strict=True):
            builder.store(builder.load(total), place, align=1)
        return context.get_dummy_value()

    return add_tile


_block, _column = _tile(_ROWS, _LANES), _tile(_ROWS, 1)
_wide_row, _row, _single = _tile(1, _WIDE), _tile(1, _LANES), _tile(1, 1)


@helper
def add_products(left: np.ndarray, right: np.ndarray, sums: np.ndarray) -> None:
    """sums += left @ right, one term after another, all in the same dtype. Only for kernels.

    Args:
        left: Shape (m, k), with any strides.
        right, sums: Shapes (k or more, n or more) and (m, n). Each row is contiguous.
    """
    rows, columns = sums.shape
    in_blocks, in_lanes = rows - rows % _ROWS, columns - columns % _LANES
    in_wide = columns - columns % _WIDE
    for row in range(0, in_blocks, _ROWS):
        for column in range(0, in_lanes, _LANES):
            _block(left, right, sums, row, column)
        for column in range(in_lanes, columns):
            _column(left, right, sums, row, column)
    for row in range(in_blocks, rows):
        for column in range(0, in_wide, _WIDE):
            _wide_row(left, right, sums, row, column)
        for column in range(in_wide, in_lanes, _LANES):
            _row(left, right, sums, row, column)
        for column in range(in_lanes, columns):
            _single(left, right, sums, row, column)
