// One of CUB's algorithms for one element type, as a function that the GPU module calls. The compiler builds this file
// on first use with NAME, ALGORITHM and ELEMENT defined. Results equal those of Chapel's own reductions and scans.

#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

// These are in runtime/src/gpu/algorithm.rs.
struct Request {
  cudaStream_t stream;
  void *elements;
  int64_t count;
  void *result;
  void *workspace;
  size_t workspace_bytes;
};

extern "C" void steeple_run_algorithm(const char *(*algorithm)(Request &), void *elements, int64_t count, void *result,
                                      size_t result_bytes, uint32_t site);

namespace steeple {

// Integers wrap, and bools are counted.
template <class T> auto summand() {
  if constexpr (std::is_same_v<T, bool>)
    return uint64_t{};
  else if constexpr (std::is_integral_v<T>)
    return std::make_unsigned_t<T>{};
  else
    return T{};
}

template <class T> using Summand = decltype(summand<T>());

// What no element loses to, when the least is sought or else the greatest.
template <class T, bool least> constexpr T identity() {
  using Limits = std::numeric_limits<T>;
  if constexpr (Limits::has_infinity)
    return least ? Limits::infinity() : -Limits::infinity();
  else
    return least ? Limits::max() : Limits::min();
}

// Each reduction makes a state of each element, and combines states in any order.
template <class T> struct Adding {
  using State = Summand<T>;
  static constexpr State start = 0;
  __host__ __device__ static State of(T element, int) { return element; }
  __host__ __device__ State operator()(State a, State b) const { return a + b; }
};

// A NaN wins, and -0.0 is less than 0.0.
template <class T, bool least> struct Extreme {
  using State = T;
  static constexpr State start = identity<T, least>();
  __host__ __device__ static State of(T element, int) { return element; }
  __host__ __device__ State operator()(State a, State b) const {
    if constexpr (std::is_floating_point_v<T>) {
      if (a == b)
        return (__builtin_copysign(1, a) < 0) == least ? a : b;
    }
    return a != a || (least ? a < b : a > b) ? a : b;
  }
};

// A NaN wins, and so does the first of equals.
template <class T, bool least> struct Located {
  struct State {
    T value;
    int64_t position;
  };
  static constexpr State start{identity<T, least>(), INT64_MAX};
  __host__ __device__ static State of(T element, int position) { return {element, position}; }
  __host__ __device__ State operator()(State a, State b) const {
    const bool a_is_nan = a.value != a.value, b_is_nan = b.value != b.value;
    if (a.value == b.value || (a_is_nan && b_is_nan))
      return a.position < b.position ? a : b;
    return a_is_nan || (least ? a.value < b.value : a.value > b.value) ? a : b;
  }
};

template <class T, class Operation> struct Reduction {
  using State = typename Operation::State;
  static constexpr size_t result_bytes = sizeof(State);

  struct StateAt {
    const T *elements;
    __host__ __device__ State operator()(int position) const { return Operation::of(elements[position], position); }
  };

  static cudaError_t run(Request &request) {
    const auto reduce = [&](auto states) {
      return cub::DeviceReduce::Reduce(request.workspace, request.workspace_bytes, states,
                                       static_cast<State *>(request.result), int(request.count), Operation{},
                                       State{Operation::start}, request.stream);
    };
    // From a plain pointer, CUB loads whole vectors.
    if constexpr (sizeof(State) == sizeof(T))
      return reduce(static_cast<const State *>(request.elements));
    else
      return reduce(thrust::make_transform_iterator(thrust::counting_iterator<int>(0),
                                                    StateAt{static_cast<const T *>(request.elements)}));
  }
};

template <class T> using sum = Reduction<T, Adding<T>>;
template <class T> using min = Reduction<T, Extreme<T, true>>;
template <class T> using max = Reduction<T, Extreme<T, false>>;
template <class T> using minloc = Reduction<T, Located<T, true>>;
template <class T> using maxloc = Reduction<T, Located<T, false>>;

template <class T> struct scan {
  static constexpr size_t result_bytes = 0;

  static cudaError_t run(Request &request) {
    const auto elements = static_cast<Summand<T> *>(request.elements);
    return cub::DeviceScan::ExclusiveSum(request.workspace, request.workspace_bytes, elements, elements,
                                         int(request.count), request.stream);
  }
};

// Passes alternate between the array and a copy at the start of the workspace, so the last may end in the copy.
template <class T> struct sort {
  static constexpr size_t result_bytes = 0;

  static cudaError_t run(Request &request) {
    const size_t bytes = request.count * sizeof(T), padded = (bytes + 255) / 256 * 256;
    cub::DoubleBuffer<T> keys(static_cast<T *>(request.elements), static_cast<T *>(request.workspace));
    char *const rest = request.workspace ? static_cast<char *>(request.workspace) + padded : nullptr;
    size_t rest_bytes = rest ? request.workspace_bytes - padded : 0;
    const cudaError_t error =
        cub::DeviceRadixSort::SortKeys(rest, rest_bytes, keys, int(request.count), 0, 8 * sizeof(T), request.stream);
    request.workspace_bytes = padded + rest_bytes;
    if (error != cudaSuccess || keys.Current() == request.elements)
      return error;
    return cudaMemcpyAsync(request.elements, keys.Current(), bytes, cudaMemcpyDeviceToDevice, request.stream);
  }
};

} // namespace steeple

using Algorithm = steeple::ALGORITHM<ELEMENT>;

static const char *run(Request &request) {
  const cudaError_t error = Algorithm::run(request);
  return error == cudaSuccess ? nullptr : cudaGetErrorString(error);
}

extern "C" void NAME(void *elements, int64_t count, void *result, uint32_t site) {
  steeple_run_algorithm(run, elements, count, result, Algorithm::result_bytes, site);
}
