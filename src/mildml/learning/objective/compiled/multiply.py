"""A matrix product for operands that are already in the cache.

BLAS would copy both operands of every tile, and can be kept to one thread only by a setting for
the whole process. This product copies nothing and adds in a fixed order.
"""

# mypy: allow-untyped-calls

from itertools import product
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import DTypeLike

from mildml.arrays import Floats
from mildml.compiling import compiled

PATCH_ROWS = 8
PATCH_COLUMNS = 32
SKEW = 16  # spare columns, since rows a power of two apart evict each other from the cache
_CACHE_LINE = 64


def round_up(number: int, step: int) -> int:
    return -(-number // step) * step


def aligned_zeros(rows: int, columns: int, dtype: DTypeLike) -> Floats:
    """A matrix that starts on a cache line, so that no vector load straddles two."""
    size = rows * columns * np.dtype(dtype).itemsize
    memory = np.zeros(size + _CACHE_LINE, np.uint8)
    start = -memory.ctypes.data % _CACHE_LINE
    return memory[start : start + size].view(dtype).reshape(rows, columns)


@compiled(inline="always")
def multiply(A: Floats, B: Floats, C: Floats, add: bool) -> None:
    """``C = A @ B``, or ``C += A @ B``. C is whole patches; rows of B and C are contiguous."""
    for column in range(0, C.shape[1], PATCH_COLUMNS):
        for row in range(0, C.shape[0], PATCH_ROWS):
            _multiply_patch(A, B, C, row, column, add)  # type: ignore[call-arg]


def _register_block(features: str) -> tuple[int, int]:
    """Bytes in a vector register, and how many rows of two vectors fit in the registers."""
    if "+avx512f" in features:
        return 64, 8
    if "+neon" in features:
        return 16, 8
    return (32 if "+avx" in features else 16), 4


@intrinsic
def _multiply_patch(typing: Any, A: Any, B: Any, C: Any, row: Any, column: Any, add: Any) -> Any:
    """One patch of the product. Its sums stay in registers, which plain loops do not achieve."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        a, b, c = (
            context.make_array(kind)(context, builder, value)
            for kind, value in zip((A, B, C), arguments, strict=False)
        )
        top, left, adding = arguments[3:]
        _, _, features = context.codegen().magic_tuple()
        register_bytes, height = _register_block(features)
        bits = C.dtype.bitwidth
        lanes = register_bytes * 8 // bits
        vector = ir.VectorType(context.get_value_type(C.dtype), lanes)
        zero = vector(None)
        multiply_add = cgutils.get_or_insert_function(
            builder.module, ir.FunctionType(vector, [vector] * 3), f"llvm.fmuladd.v{lanes}f{bits}"
        )

        def shifted(index: Any, step: int) -> Any:
            return builder.add(index, index.type(step))

        def address(array: Any, i: Any, j: Any, kind: Any) -> Any:
            down, across = cgutils.unpack_tuple(builder, array.strides)
            offset = builder.add(builder.mul(i, down), builder.mul(j, across))
            data = builder.bitcast(array.data, cgutils.voidptr_t)
            return builder.bitcast(builder.gep(data, [offset]), kind.as_pointer())

        def in_every_lane(value: Any) -> Any:
            first = builder.insert_element(zero, value, cgutils.int32_t(0))
            return builder.shuffle_vector(first, zero, ir.VectorType(cgutils.int32_t, lanes)(None))

        for y, x in product(range(0, PATCH_ROWS, height), range(0, PATCH_COLUMNS, 2 * lanes)):
            rows = [shifted(top, y + step) for step in range(height)]
            columns = [shifted(left, x), shifted(left, x + lanes)]
            sums = [[cgutils.alloca_once_value(builder, zero) for _ in columns] for _ in rows]

            with cgutils.for_range(builder, builder.extract_value(b.shape, 0)) as loop:
                right = [builder.load(address(b, loop.index, j, vector), align=1) for j in columns]
                for i, row_sums in zip(rows, sums, strict=True):
                    factor = in_every_lane(builder.load(address(a, i, loop.index, vector.element)))
                    for other, total in zip(right, row_sums, strict=True):
                        terms = [factor, other, builder.load(total)]
                        builder.store(builder.call(multiply_add, terms), total)

            for i, row_sums in zip(rows, sums, strict=True):
                for j, total in zip(columns, row_sums, strict=True):
                    target = address(c, i, j, vector)
                    before = builder.select(adding, builder.load(target, align=1), zero)
                    builder.store(builder.fadd(before, builder.load(total)), target, align=1)

    return types.void(A, B, C, types.intp, types.intp, types.boolean), generate
