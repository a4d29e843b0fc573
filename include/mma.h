/* mma.h: WMMA, by which a warp multiplies small matrices. Each lane reads and writes its own
 * elements, so the checks see them; every call that ends in _sync is also a __syncwarp. */
#ifndef CUEMU_MMA_H
#define CUEMU_MMA_H
#include "cuda_bf16.h"
#ifdef __CUDA__
#include "cuemu/wmma_layout.h"

extern "C" __device__ float __cuemu_peek(const float *address);
extern "C" __device__ void __cuemu_poke(float *address, float value);
extern "C" __device__ void __cuemu_note_taint(unsigned *to, float value);
extern "C" __device__ void __cuemu_note_tainted(const unsigned *from, float value);

#define CUEMU_EACH(i, count) _Pragma("unroll") for (unsigned i = 0; i < (count); i++)

namespace nvcuda {
namespace wmma {
struct matrix_a;
struct matrix_b;
struct accumulator;
struct row_major;
struct col_major;
enum layout_t { mem_row_major, mem_col_major };
namespace precision {
struct tf32;
}
/* CUTLASS names these in every program, so only a fragment of them is refused. */
namespace experimental {
namespace precision {
struct s4;
struct u4;
struct b1;
} // namespace precision
enum bmmaBitOp { bmmaBitOpXOR = 1, bmmaBitOpAND = 2 };
enum bmmaAccumulateOp { bmmaAccumulateOpPOPC = 1 };
} // namespace experimental
template <class... Arguments> __device__ void bmma_sync(Arguments &&...);

CUEMU_DEVICE float __float_to_tf32(float x) {
  return __uint_as_float((__float_as_uint(x) + 0x1000 * (x == x)) & ~0x1fffU);
}

namespace __detail {
template <class T> struct Stored {
  using Type = T;
};
template <> struct Stored<precision::tf32> {
  using Type = float;
};

CUEMU_DEVICE unsigned lane() { return __cuemu_register(CUEMU_THREAD_RANK) % 32; }

template <class T> CUEMU_DEVICE void begin_access(const T *tile, unsigned stride, bool is_operand) {
  if (((size_t)tile | stride * sizeof(T)) % CUEMU_WMMA_ALIGNMENT)
    __cuemu_note_misaligned_tile((size_t)tile, stride * sizeof(T), is_operand && sizeof(T) == 2);
  __syncwarp();
}

constexpr bool is_shape(int m, int n, int k) {
  return (m * n == 256 && m % 8 == 0 && n % 8 == 0 && k == 16) || (m == 16 && n == 16 && k == 8) ||
         (m == 8 && n == 8 && k == 4);
}
} // namespace __detail

template <class Use, int m, int n, int k, class T, class Layout = void> class fragment {
  static_assert(!__is_same(T, experimental::precision::s4) &&
                    !__is_same(T, experimental::precision::u4) &&
                    !__is_same(T, experimental::precision::b1),
                "cuemu does not support WMMA on 4-bit and 1-bit values");
  static_assert(__detail::is_shape(m, n, k), "WMMA has no fragment of this shape");

public:
  using element_type = T;
  using storage_element_type = typename __detail::Stored<T>::Type;

  /* See wmma_layout.h. */
  static constexpr bool __is_a = __is_same(Use, matrix_a), __is_b = __is_same(Use, matrix_b),
                        __is_sum = !__is_a && !__is_b,
                        __is_transposed = __is_b || (__is_sum && n > m);
  static constexpr unsigned __outer = __is_transposed ? n : m,
                            __inner = __is_sum ? m * n / __outer : k,
                            __run = __is_sum ? 2 : 1 + 3 / sizeof(storage_element_type),
                            __abreast = CUEMU_WMMA_ABREAST(__is_b, __outer),
                            __count = __outer * __inner / 32;
  CUEMU_DEVICE unsigned __across(unsigned at) {
    return __cuemu_place_outer(__detail::lane(), at, __inner, __run, __abreast);
  }
  CUEMU_DEVICE unsigned __along(unsigned at) {
    return __cuemu_place_inner(__detail::lane(), at, __inner, __run, __abreast);
  }
  CUEMU_DEVICE unsigned __row(unsigned at) { return __is_transposed ? __along(at) : __across(at); }
  CUEMU_DEVICE unsigned __column(unsigned at) {
    return __is_transposed ? __across(at) : __along(at);
  }
  CUEMU_DEVICE unsigned __offset(unsigned at, unsigned stride, bool by_row) {
    return by_row ? __row(at) * stride + __column(at) : __column(at) * stride + __row(at);
  }

  /* Operands of half repeat their elements to make 16. */
  enum {
    num_elements = !__is_sum && __is_same(T, __half) ? 16 : __count,
    num_storage_elements = num_elements
  };
  alignas(8) storage_element_type x[num_elements];
};

#define CUEMU_SHAPED template <class Use, int m, int n, int k, class T, class Layout> CUEMU_DEVICE
#define CUEMU_FRAGMENT fragment<Use, m, n, k, T, Layout>
#define CUEMU_ELEMENT typename __detail::Stored<T>::Type

CUEMU_SHAPED void fill_fragment(CUEMU_FRAGMENT &to, const CUEMU_ELEMENT &value) {
  CUEMU_EACH(i, to.num_elements) to.x[i] = value;
}

CUEMU_SHAPED void load_matrix_sync(CUEMU_FRAGMENT &to, const CUEMU_ELEMENT *from, unsigned stride,
                                   layout_t layout) {
  static_assert(__is_same(Use, accumulator),
                "only an accumulator is given its layout when it is loaded");
  __detail::begin_access(from, stride, false);
  CUEMU_EACH(i, to.__count) to.x[i] = from[to.__offset(i, stride, layout == mem_row_major)];
}

CUEMU_SHAPED void load_matrix_sync(CUEMU_FRAGMENT &to, const CUEMU_ELEMENT *from, unsigned stride) {
  using F = CUEMU_FRAGMENT;
  static_assert(!F::__is_sum, "loading an accumulator takes mem_row_major or mem_col_major");
  constexpr bool by_row = __is_same(Layout, row_major);
  __detail::begin_access(from, stride, true);
  if (F::__run > 1 && by_row == F::__is_a) { /* a run is one word in memory too */
    CUEMU_EACH(word, F::num_elements / F::__run) {
      unsigned at = word * F::__run % F::__count;
      ((unsigned *)to.x)[word] = *(const unsigned *)&from[F::__offset(at, stride, by_row)];
    }
  } else {
    CUEMU_EACH(i, F::num_elements) to.x[i] = from[F::__offset(i % F::__count, stride, by_row)];
  }
}

template <int m, int n, int k, class T>
CUEMU_DEVICE void store_matrix_sync(T *to, const fragment<accumulator, m, n, k, T> &from,
                                    unsigned stride, layout_t layout) {
  __detail::begin_access(to, stride, false);
  CUEMU_EACH(i, from.__count) to[from.__offset(i, stride, layout == mem_row_major)] = from.x[i];
  __syncwarp();
}

namespace __detail {
template <class T> CUEMU_DEVICE float value_of(const T &x) { return (float)x; }
CUEMU_DEVICE float value_of(const __half &x) { return __cuemu_half_to_float(x.__x); }
CUEMU_DEVICE float value_of(const __nv_bfloat16 &x) { return __cuemu_bfloat16_to_float(x.__x); }

CUEMU_DEVICE void put(float *slot, float value) {
  __cuemu_poke(slot, value);
  __cuemu_note_taint((unsigned *)slot + CUEMU_WMMA_TAINTS, value);
}
CUEMU_DEVICE float take(const float *slot) {
  float value = __cuemu_peek(slot);
  __cuemu_note_tainted((const unsigned *)slot + CUEMU_WMMA_TAINTS, value);
  return value;
}

template <class F> CUEMU_DEVICE void hand_over(float *to, const F &from) {
  constexpr unsigned kept = __is_same(typename F::element_type, precision::tf32) ? ~0x1fffU : ~0U;
  CUEMU_EACH(i, F::__count) {
    put(to + 32 * i, __uint_as_float(__float_as_uint(value_of(from.x[i])) & kept));
  }
}

/* A float cannot hold every int, so each lane adds those itself. */
template <class C> CUEMU_DEVICE float first_term(const C &c) { return value_of(c); }
CUEMU_DEVICE float first_term(int) { return 0; }
template <class C> CUEMU_DEVICE void finish(float &to, const C &, float sum, bool) { to = sum; }
template <class C> CUEMU_DEVICE void finish(__half &to, const C &, float sum, bool) {
  to.__x = __cuemu_float_to_half(sum);
}
CUEMU_DEVICE void finish(int &to, int c, float sum, bool saturate) {
  to = saturate ? __builtin_elementwise_add_sat(c, (int)sum) : (int)((unsigned)c + (int)sum);
}
} // namespace __detail

template <int m, int n, int k, class D, class C, class T, class LayoutA, class LayoutB>
CUEMU_DEVICE void mma_sync(fragment<accumulator, m, n, k, D> &d,
                           const fragment<matrix_a, m, n, k, T, LayoutA> &a,
                           const fragment<matrix_b, m, n, k, T, LayoutB> &b,
                           const fragment<accumulator, m, n, k, C> &c, bool saturate = false) {
  unsigned warp = __cuemu_register(CUEMU_THREAD_RANK) / 32;
  float *scratch = __cuemu_mma_scratch(__cuemu_shared_base(), warp);
  float *own = scratch + __detail::lane(), *sums = own + CUEMU_WMMA_SUMS;
  __detail::hand_over(own + CUEMU_WMMA_A, a);
  __detail::hand_over(own + CUEMU_WMMA_B, b);
  CUEMU_EACH(i, c.__count) __detail::put(sums + 32 * i, __detail::first_term(c.x[i]));
  __cuemu_poke(own + CUEMU_WMMA_PENDING, 1);
  __syncwarp();
  if (__cuemu_peek(own + CUEMU_WMMA_PENDING))
    __cuemu_mma_multiply(scratch, CUEMU_WMMA_SHAPE(m, a.__run) |
                                      CUEMU_WMMA_HALF_OPERANDS * __is_same(T, __half) |
                                      CUEMU_WMMA_HALF_SUMS * __is_same(D, __half));
  CUEMU_EACH(i, d.__count)
  __detail::finish(d.x[i], c.x[i], __detail::take(sums + 32 * i), saturate);
}

/* Doubles are summed in order, as the hardware does it. */
template <class LayoutA, class LayoutB>
CUEMU_DEVICE void mma_sync(fragment<accumulator, 8, 8, 4, double> &d,
                           const fragment<matrix_a, 8, 8, 4, double, LayoutA> &a,
                           const fragment<matrix_b, 8, 8, 4, double, LayoutB> &b,
                           const fragment<accumulator, 8, 8, 4, double> &c) {
  double left = c.x[0], right = c.x[1];
  __syncwarp();
  CUEMU_EACH(at, 4) {
    double factor = __shfl_sync(~0U, a.x[0], at, 4);
    left = fma(factor, __shfl_sync(~0U, b.x[0], 4 * d.__column(0) + at), left);
    right = fma(factor, __shfl_sync(~0U, b.x[0], 4 * d.__column(1) + at), right);
  }
  d.x[0] = left, d.x[1] = right;
}

#undef CUEMU_ELEMENT
#undef CUEMU_FRAGMENT
#undef CUEMU_SHAPED
} // namespace wmma
} // namespace nvcuda

#undef CUEMU_EACH
#endif
#endif
