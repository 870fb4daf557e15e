// Creating, viewing, indexing and sorting tensors. All results are exact.

#include <numeric>

#include "suites/worker/suite.h"

namespace vt {
namespace {

Tensor floats(const Array& array) { return to_tensor(array, Float32); }
Tensor longs(const Array& array) { return to_tensor(array, Int64); }
void expect_floats(const Tensor& actual, const Array& expected) { expect_exact(actual, Float32, expected); }

VT_CHECK_TABLE {
  for (const DTypes& dtypes : {kFloatTypes, kIntegerTypes, kComplexTypes, DTypes{Bool}}) {
    add_for_each(dtypes, {.id = "tensor/create"}, [](DType dtype) {
      const Ints shape{3, 37};
      const Arg as_dtype = named("dtype", dtype);
      expect_exact(op("zeros", shape, as_dtype), dtype, Array(shape));
      expect_exact(op("ones", shape, as_dtype), dtype, random_integers(shape, 1, 1));
      expect_exact(op("full", shape, 7, as_dtype), dtype, rounded(random_integers(shape, 7, 7), dtype));
      expect_exact(op("to.dtype", op("arange", 100), dtype), dtype, rounded(counting({100}), dtype));
    });
  }
}

VT_CHECK(.id = "tensor/ranges") {
  expect_exact(op("arange.start_step", 3, 12, 4), Int64, Array({3}, {3, 7, 11}));
  expect_floats(op("linspace", 0, 64, 65), counting({65}));
  expect_floats(op("eye", 5), identity(5));
}

VT_CHECK(.id = "tensor/promotion") {
  const Array values({2}, {3, 100});
  const auto expect_sum = [&](DType left, DType right, DType result) {
    expect_exact(op("add.Tensor", to_tensor(values, left), to_tensor(values, right)), result,
                 Array({2}, {6, 200}));
  };
  expect_sum(UInt8, Int8, Int16);
  expect_sum(Int64, Float16, Float16);
  expect_sum(Float16, BFloat16, Float32);
  expect_sum(Float64, Complex64, Complex128);
  expect_floats(op("div.Scalar", longs(values), 2), Array({2}, {1.5, 50}));
}

VT_CHECK(.id = "tensor/views") {
  Array values = counting({4, 6});
  const Tensor base = floats(values);
  const Tensor row = op("select.int", op("view", base, Ints{2, 12}), 0, 1);
  op("fill_.Scalar", op("narrow", row, 0, 2, 3), -1);
  for (const int64_t index : {14, 15, 16}) values[index] = -1;
  expect_exact(base, Float32, values, "after writing through a view");
  const Tensor copy = op("clone", base);
  op("zero_", base);
  expect_exact(copy, Float32, values, "a clone, after its source was cleared");
}

VT_CHECK(.id = "tensor/strides") {
  const Array values = counting({3, 4, 5});
  const Tensor permuted = op("permute", floats(values), Ints{2, 0, 1});
  expect_that(permuted.strides() == Ints{1, 20, 5}, "permute gave strides " + to_text(permuted.strides()));
  const Array expected = tabulate({5, 3, 4}, [&](const Ints& i) { return values.at({i[1], i[2], i[0]}); });
  expect_floats(op("reshape", permuted, Ints{60}), reshaped(expected, {60}));
  expect_floats(op("slice.Tensor", floats(counting({10})), 0, 1, 9, 3), Array({3}, {1, 4, 7}));
  expect_floats(op("flip", floats(counting({3})), Ints{0}), Array({3}, {2, 1, 0}));
  // Large enough for the blocked transposing copy.
  const Array matrix = counting({67, 71});
  expect_floats(op("contiguous", op("t", floats(matrix))), transpose(matrix));
}

VT_CHECK(.id = "tensor/broadcast") {
  const Array left = counting({3, 1, 37});
  const Array right = counting({4, 1});
  expect_floats(op("mul.Tensor", floats(left), floats(right)), tabulate({3, 4, 37}, [&](const Ints& i) {
                  return left.at({i[0], 0, i[2]}) * right.real(i[1]);
                }));
  expect_floats(op("expand", floats(Array({1}, {5})), Ints{3}), Array({3}, {5, 5, 5}));
}

VT_CHECK(.id = "tensor/indexing") {
  const Tensor matrix = floats(counting({3, 3}));
  const Tensor rows = longs(Array({2}, {2, 0}));
  expect_floats(op("index_select", matrix, 0, rows), Array({2, 3}, {6, 7, 8, 0, 1, 2}));
  expect_floats(op("index.Tensor", matrix, Tensors{rows, longs(Array({2}, {-1, 1}))}), Array({2}, {8, 1}));
  expect_floats(op("gather", matrix, 1, longs(Array({3, 1}, {2, 0, 1}))), Array({3, 1}, {2, 3, 7}));
  const Tensor mask = op("gt.Scalar", matrix, 6);
  expect_floats(op("masked_select", matrix, mask), Array({2}, {7, 8}));
  expect_exact(op("nonzero", mask), Int64, Array({2, 2}, {2, 1, 2, 2}));
  const Tensor repeated = longs(Array({3}, {1, 1, 0}));
  const Tensor added = floats(Array({3}, {1, 2, 4}));
  expect_floats(op("index_put", floats(Array({2})), Tensors{repeated}, added, true), Array({2}, {4, 3}));
  expect_floats(op("scatter_add", floats(Array({2})), 0, repeated, added), Array({2}, {4, 3}));
  expect_floats(op("embedding_bag", matrix, repeated, longs(Array({2}, {0, 2}))),
                Array({2, 3}, {6, 8, 10, 0, 1, 2}));
}

VT_CHECK(.id = "tensor/join") {
  const Tensors parts = outputs("split.Tensor", floats(counting({2, 3})), 2, 1);
  expect_floats(op("cat", Tensors{parts.at(1), parts.at(0)}, 1), Array({2, 3}, {2, 0, 1, 5, 3, 4}));
  expect_floats(op("stack", Tensors{parts[1], parts[1]}), Array({2, 2, 1}, {2, 5, 2, 5}));
}

VT_CHECK(.id = "tensor/zero-dim") {
  const Tensor three = floats(Array({}, {3}));
  expect_floats(op("mul.Tensor", three, three), Array({}, {9}));
  expect_floats(op("sum", three), Array({}, {3}));
  expect_floats(op("unsqueeze", three, 0), Array({1}, {3}));
  // A 0-dim double does not widen a float tensor.
  expect_floats(op("add.Tensor", floats(counting({2})), to_tensor(Array({}, {3}), Float64)),
                Array({2}, {3, 4}));
}

VT_CHECK(.id = "tensor/empty") {
  const Tensor empty = floats(Array({0, 3}));
  expect_floats(op("exp", empty), Array({0, 3}));
  expect_floats(op("sum.dim_IntList", empty, Ints{0}), Array({3}));
  expect_floats(op("prod", empty), Array({}, {1}));
  expect_floats(op("mean", empty), Array({}, {kNaN}));
  expect_floats(op("mm", op("t", empty), empty), Array({3, 3}));
  expect_floats(op("cat", Tensors{empty, floats(counting({1, 3}))}), counting({1, 3}));
}

VT_CHECK(.id = "tensor/reductions", .relies_on = "vec/*/sum/float32") {
  const Tensor cube = floats(counting({2, 2, 2}));
  expect_floats(op("sum.dim_IntList", cube, Ints{0, 2}, true), Array({1, 2, 1}, {10, 18}));
  expect_floats(op("mean", cube), Array({}, {3.5}));
  expect_floats(op("cumsum", floats(counting({5})), 0), Array({5}, {0, 1, 3, 6, 10}));
  expect_floats(op("median", floats(Array({5}, {9, 1, 5, 3, 7}))), Array({}, {5}));
  expect_floats(op("nansum", floats(Array({3}, {1, kNaN, 2}))), Array({}, {3}));
  expect_exact(op("all", cube), Bool, Array({}, {0}));
  expect_exact(op("any", cube), Bool, Array({}, {1}));
}

void check_sort(DType dtype) {
  Array values = random_integers({1031}, -100, 100);
  if (!is_integer(dtype)) values[17] = kNaN;  // sorts last
  const auto key = [&](int64_t i) { return std::isnan(values.real(i)) ? kInfinity : values.real(i); };
  Ints order(values.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](int64_t a, int64_t b) { return key(a) < key(b); });
  const Array ascending = tabulate(values.shape, [&](const Ints& i) { return values[order[i[0]]]; });

  const Tensor input = to_tensor(values, dtype);
  const Tensors stable = outputs("sort.stable", input, named("stable", true));
  expect_exact(stable.at(0), dtype, ascending);
  expect_exact(stable.at(1), Int64,
               tabulate(values.shape, [&](const Ints& i) { return static_cast<Real>(order[i[0]]); }));
  expect_exact(op("sort", input), dtype, ascending);
  expect_exact(op("topk", input, 9), dtype,
               tabulate({9}, [&](const Ints& i) { return ascending[1030 - i[0]]; }));
}

VT_CHECK_TABLE { add_for_each({Float32, Float64, Int64}, {.id = "tensor/sort"}, check_sort); }

}  // namespace
}  // namespace vt
