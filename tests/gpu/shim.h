// What a rendered kernel expects of CUDA or HIP, on the host. scheduler.cpp runs its threads.

struct Index { int x; };
extern "C" {
extern Index threadIdx, blockIdx;
void __syncthreads();
unsigned long long shim_exchange(unsigned long long bits, int mask);
void shim_start_copy(float* shared, const float* source, int lanes);
void shim_close_copies();
void shim_await_copies(int pending);
}

#define __device__
#define __global__
#define __forceinline__ inline
#define __launch_bounds__(...)
#define __shared__ static
#define __align__(bytes) __attribute__((aligned(bytes)))

template <class T> T __shfl_xor(T value, int mask) {
  unsigned long long bits = 0;
  __builtin_memcpy(&bits, &value, sizeof value);
  bits = shim_exchange(bits, mask);
  __builtin_memcpy(&value, &bits, sizeof value);
  return value;
}
template <class T> T __shfl_xor_sync(unsigned, T value, int mask) { return __shfl_xor(value, mask); }

// These stand in for the asynchronous copies of sm_80 and later.
template <int N> void late_start_copy(float* shared, const float* source, bool is_wanted) {
  if (((unsigned long)shared | (is_wanted ? (unsigned long)source : 0)) % (4 * N)) __builtin_trap();
  shim_start_copy(shared, is_wanted ? source : nullptr, N);
}
inline void late_close_copies() { shim_close_copies(); }
template <int N> void late_await_copies() { shim_await_copies(N); }

// <math.h> would take longer to parse than most kernels do.
#define MATH(name, ...)                                            \
  extern "C" float name##f(float __VA_OPT__(, float));            \
  extern "C" double name(double __VA_OPT__(, double));
MATH(acos) MATH(acosh) MATH(asin) MATH(asinh) MATH(atan) MATH(atanh) MATH(ceil) MATH(cos) MATH(cosh)
MATH(erf) MATH(exp) MATH(expm1) MATH(fabs) MATH(floor) MATH(log) MATH(log10) MATH(log1p) MATH(log2)
MATH(rint) MATH(round) MATH(sin) MATH(sinh) MATH(sqrt) MATH(tan) MATH(tanh) MATH(trunc)
MATH(erfc) MATH(lgamma) MATH(nextafter, 2)
MATH(atan2, 2) MATH(copysign, 2) MATH(fmod, 2) MATH(pow, 2)
extern "C" float fmaf(float, float, float);
extern "C" double fma(double, double, double);
