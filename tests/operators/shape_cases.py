"""Cases of the operators that view, move, make and index elements."""

from collections.abc import Iterator

import torch
from case import Case, Constant, aten, bools, channels_last, floats, given, indices, ints
from torch import int8, int16, int32, tensor


def view() -> Iterator[Case]:
    x = floats(2, 3, 4)
    for name in ("alias_copy", "clone", "detach_copy", "lift_fresh_copy"):
        yield aten(f"{name}.out", floats(2, 2))
    yield aten("view_copy.out", x, [4, -1])
    yield aten("permute_copy.out", ints(2, 3, 4, dtype=int16), [2, 0, -2])
    yield aten("transpose_copy.int_out", ints(2, 3, 2), 0, -1)
    yield aten("t_copy.out", bools(2, 3))
    yield aten("t_copy.out", floats(3))
    yield aten("squeeze_copy.dim_out", floats(2, 1, 3), 1)
    yield aten("squeeze_copy.dim_out", floats(), 0)
    yield aten("squeeze_copy.dims_out", floats(1, 2, 1, 1), [0, 1, -1])
    yield aten("unsqueeze_copy.out", floats(2, 3), -1)
    yield aten("expand_copy.out", floats(3, 1), [2, -1, 2])
    yield aten("slice_copy.Tensor_out", x, 2, 1, 2**63 - 1, 2)
    yield aten("slice_copy.Tensor_out", ints(3, 7, dtype=int8), -1, -6, -1)
    yield aten("slice_copy.Tensor_out", x, 1, 2, 1)
    yield aten("select_copy.int_out", x, 1, -1)
    yield aten("narrow_copy.out", x, -1, -3, 2)
    yield aten("flip.out", x, [0, 2])
    yield aten("flip.out", ints(2, 4, dtype=int8), [0])
    for offset in (0, 1, -1, 5):
        yield aten("diagonal_copy.out", x, offset, 2, 0)
    yield aten("unfold_copy.out", floats(2, 7), 1, 3, 2)
    yield aten("unfold_copy.out", floats(), 0, 1, 1)
    yield aten("as_strided_copy.out", floats(12), [2, 3], [1, 4], 2)
    yield aten("split_copy.Tensor_out", floats(2, 5), 2, 1)
    yield aten("split_with_sizes_copy.out", x, [1, 0, 3], -1)
    yield aten("unbind_copy.int_out", x, 1)


def _created() -> Iterator[Case]:
    yield aten("zeros.out", [2, 3])
    yield aten("ones.out", [3], dtype=torch.bool)
    yield given("aten::empty.out", [[2], None], torch.zeros(2))
    yield given("dim_order_ops::_empty_dim_order.out", [[2], [0]], torch.zeros(2))
    yield aten("full.out", [2, 2], 2**60 + 1, dtype=torch.int64)
    yield aten("full_like.out", ints(3), 2.5, dtype=torch.float32)
    yield aten("scalar_tensor.out", -3, dtype=int8)
    yield aten("fill.Scalar_out", floats(3), 7)
    yield aten("fill.Tensor_out", ints(3), floats() * 9)
    yield aten("arange.out", 5)
    yield aten("arange.out", 100, dtype=int16)
    yield aten("arange.start_out", 1, -2.0, -0.4)
    yield aten("arange.start_out", 2**40, 2**40 + 9, 4)
    for diagonal in (0, 2, -1, 9):
        yield aten("tril.out", floats(2, 3, 4), diagonal)
    yield aten("tril.out", bools(4, 2))


def rearrange() -> Iterator[Case]:
    yield from _created()
    yield aten("cat.out", [channels_last(floats(1, 2, 2, 3)), floats(1, 3, 2, 3)], 1)
    yield aten("cat.out", [ints(2, 2), floats(0), floats(2, 0), bools(2, 1), floats(2, 3)], -1)
    yield aten("stack.out", [floats(2, 3), floats(2, 3)], -1)
    yield aten("roll.out", floats(3, 4), [1, -6, 1], [0, 1, 0])
    yield aten("roll.out", ints(2, 3), [2], [])
    yield aten("repeat.out", floats(2, 3), [2, 1, 2])
    yield aten("repeat.out", floats(2), [0])
    yield aten("pixel_shuffle.out", floats(2, 8, 1, 3), 2)
    yield aten("pixel_unshuffle.out", floats(2, 4, 6), 2)
    yield aten("constant_pad_nd.out", floats(2, 3, 3), [1, 2, -1, 1], 1.5)
    yield aten("constant_pad_nd.out", ints(3, dtype=int8), [2, 0], -3)
    for kind in ("reflection", "replication"):
        yield aten(f"{kind}_pad1d.out", floats(2, 4), [3, -1])
        yield aten(f"{kind}_pad2d.out", channels_last(floats(1, 2, 3, 3)), [1, 2, 0, 1])
        yield aten(f"{kind}_pad3d.out", floats(1, 2, 2, 3), [1, 0, 0, 1, 1, 1])
    yield aten("slice_scatter.out", floats(2, 5), floats(2, 2), 1, 1, None, 2)
    yield aten("select_scatter.out", floats(2, 3), ints(2), 1, -1)
    yield aten("copy.out", floats(2, 3), ints(3))
    yield aten("copy_", ints(2, 3), floats(2, 1) * 9)


def index() -> Iterator[Case]:
    x = floats(3, 4, 2)
    rows, columns = tensor([[0], [-1]]), tensor([3, -4, 1], dtype=int32)
    mask = tensor([[True, False, True, False], [False] * 4, [False, True, True, False]])
    yield aten("index.Tensor_out", x, [rows, columns])
    yield aten("index.Tensor_out", x, [None, columns])
    yield aten("index.Tensor_out", floats(2, 3, 2, 4), [None, rows, None, columns])
    yield aten("index.Tensor_out", x, [Constant(mask)])
    for table in (bools(4, 3), ints(4, 3, dtype=int16), ints(4, 3)):
        yield aten("index_select.out", table, 1, indices(4, size=3))
        yield aten("scatter.src_out", table, 0, tensor([[3, 0], [1, 2]]), table.flip(0))
    yield aten("index_select.out", x, 0, tensor(2))
    yield aten("index_select.out", x, 1, indices(0, size=4))
    yield aten("embedding.out", floats(5, 3), indices(2, 2, size=5))
    yield aten("gather.out", x, 1, indices(2, 6, 2, size=4))
    yield aten("gather.out", floats(), 0, tensor(0))
    yield aten("scatter.value_out", x, -1, indices(2, 3, 1, size=2), 7)
    for dtype in (torch.float32, torch.int64, int8, torch.bool):
        target, source = ints(3, 2, dtype=dtype, low=0, high=2), ints(5, 3, dtype=dtype)
        yield aten("scatter_add.out", target, 0, indices(5, 2, size=3), source)
    yield aten("masked_scatter.out", floats(2, 3, 4), mask, floats(3, 3))
    yield aten("index_put.out", x, [rows, columns], floats(3, 2))
    yield aten("index_put.out", x, [None, tensor([1, 1, 2])], floats(), True)
    yield aten("index_put.out", x, [mask], floats())
    yield aten("index_put.out", x, [mask], floats(4, 2), True)
    yield aten("index_put.out", x, [None, mask[0]], floats(3, 2, 1))
    yield aten("index_put.out", x, [tensor(1), Constant(mask[0])], floats(2))
    yield aten("index_put_", x, [None, tensor([2])], floats(3, 1, 2))
