#pragma once

// What the prebuilt bridge takes from libtorch's exported symbols. A reference is a pointer here, and so is a
// class that is passed by value in memory.

#include <vector>

#include "harness/worker/bridge/prebuilt/assumptions.h"

namespace vt::bridge::prebuilt {

using Sizes = ArrayRef<std::int64_t>;
using Object = const void*;     // what a method is called on
using TensorRef = const void*;  // the address of a pointer to a TensorImpl
using StringRef = const void*;

struct Exports {
  Function<InMemory<String>()> show_config, get_parallel_info;
  Function<InMemory<String>(std::int8_t type, bool lower_case)> device_type_name;
  Function<bool()> has_lapack, has_mkl, has_mkldnn, has_openmp, in_parallel_region;
  Function<int()> get_num_threads, get_thread_num;
  Function<void(int)> set_num_threads;
  Function<Object()> global_context, default_cpu_generator, dispatcher;
  Function<const Vector<std::uint8_t>*()> supported_engines;
  Method<void(Object, std::uint8_t)> set_engine;
  Method<void(Object, std::uint64_t)> set_current_seed;

  Function<InMemory<void*>(Sizes shape, Sizes strides, std::int8_t dtype, bool pinned)> empty_strided_cpu;
  Method<Sizes(Object)> sizes, strides;
  Method<std::int64_t(Object)> storage_offset;
  Method<Device(Object)> device;
  Method<bool(Object)> requires_grad;
  Method<void(Object, bool)> set_requires_grad;
  Method<TensorRef(Object)> grad;
  Method<void*(TensorRef)> float_data;
  Function<std::int8_t(TensorRef, TensorRef)> result_type;
  Function<bool(TensorRef)> is_conj, is_neg, is_zerotensor;
  Function<InMemory<TensorIterator>(TensorRef out, TensorRef in)> unary_iterator;
  Method<void(Object, LoopBody, std::int64_t grain_size)> for_each;

  Method<InMemory<Vector<char>>(Object)> all_operator_names;
  Method<InMemory<OptionalHandle>(Object, const void* operator_name)> find_schema;
  Method<InMemory<String>(Object)> dump_state;
  Function<InMemory<std::array<void*, 2>>(const void* operator_name)> find_jit_operator;  // not on Windows
  Method<void(const OperatorHandle*, Stack*)> call_boxed;                                 // only there

  Function<InMemory<IValue>(const char*, std::size_t, EmptyFunction*, ArrayRef<void*> tensors,
                            void* parse_type)>
      unpickle;
  Export parse_type;
  Function<InMemory<Vector<char>>(const IValue*)> pickle_save;
  Function<InMemory<IValue>(const Vector<char>*)> pickle_load;
  Method<void(CompilationUnit*, StringRef)> compile;
  Method<void(Object, Stack*)> run_function;
  Export function_vtable, generator_vtable;

  // Only a build for that device has these.
  Function<std::int8_t()> cuda_device_count;
  Function<bool()> mps_is_available;
};

inline Exports torch;

// Fills in `torch` and `string_form`. Returns the names of what is missing.
std::vector<std::string> find_exports();

}  // namespace vt::bridge::prebuilt
