/* launch_line.h: what the code that is generated for --launch uses.
 *
 * It is included before the user's file, whose macros could break it, and it adds no standard
 * header, whose names could break that file. Whatever calls the CUDA API is inlined, so that
 * findings point into the launch line. The generated code comes after the macros, so the names that
 * it uses are reserved ones. */
#ifndef CUEMU_LAUNCH_LINE_H
#define CUEMU_LAUNCH_LINE_H
#pragma GCC system_header
#include "launch_values.h"

namespace __cuemu_launch {

template <class T> using _Plain = __remove_cv(T);
template <class T> using _Element = __remove_all_extents(T);
template <bool> struct Flag {};

/* ---- The scalars that an element consists of ---- */

template <CuemuScalarKind which> struct Scalar {
  static constexpr bool is_scalar = true;
  static constexpr CuemuScalarKind kind = which;
};
/* launch_narrow.h adds the classes that stand for one number. */
template <class T> struct Traits {
  static constexpr bool is_scalar = !__is_class(T) && !__is_union(T);
  static constexpr CuemuScalarKind kind = __is_same(T, bool)       ? CUEMU_SCALAR_BOOL
                                          : __is_same(T, _Float16) ? CUEMU_SCALAR_HALF
                                          : __is_floating_point(T) ? CUEMU_SCALAR_FLOAT
                                          : __is_unsigned(T)       ? CUEMU_SCALAR_UNSIGNED
                                          : __is_pointer(T) || __is_member_pointer(T)
                                              ? CUEMU_SCALAR_POINTER
                                              : CUEMU_SCALAR_SIGNED;
};

struct Layout {
  CuemuValues *values;
  const char *element;

  void add(const char *member, const volatile void *at, size_t bytes, CuemuScalarKind kind) {
    cuemu_values_add_scalar(values, member, (const char *)at - element, bytes, kind);
  }
  template <class T, size_t length> void describe(const char *member, T (*at)[length]) {
    for (size_t i = 0; i < length; i++) describe(member, (_Plain<T> *)&(*at)[i]);
  }
  template <class T> void describe(const char *member, T *at) {
    describe(member, at, Flag<!Traits<T>::is_scalar>());
  }
  template <class T> void describe(const char *member, T *at, Flag<false>) {
    add(member, at, sizeof(T), Traits<T>::kind);
  }
  template <class T> void describe(const char *member, T *at, Flag<true>);
};

/* __builtin_dump_struct calls these with a format, and for a member then with its indentation, its
 * type's name and its own. It passes a scalar itself, and anything else by its address. */
inline void visit(Layout *, const char *, const char * = 0, const char * = 0, const char * = 0) {}
template <class T>
void visit(Layout *layout, const char *, const char *, const char *, const char *name, T &member) {
  layout->describe(name, (_Plain<T> *)&member);
}
template <class T>
void visit(Layout *layout, const char *, const char *, const char *, const char *name,
           T *&&member) {
  layout->describe(name, (_Plain<T> *)member);
}
template <class T>
void visit(Layout *layout, const char *, const char *, const char *, const char *name, size_t, T) {
  layout->add(name, layout->element, 0, CUEMU_SCALAR_BIT_FIELD);
}

template <class T> void Layout::describe(const char *, T *at, Flag<true>) {
  static_assert(!__is_polymorphic(T), "cuemu cannot make objects that have virtual functions");
  __builtin_dump_struct(at, visit, this);
}

template <class T> CuemuValues *values_of(const char *label, long long length) {
  alignas(T) static char element[sizeof(T)];
  Layout layout = {cuemu_values_new(label, length, sizeof(T)), element};
  layout.describe(0, (T *)element);
  return layout.values;
}

/* ---- Fills ---- */

inline CuemuFill __distinct() { return {CUEMU_FILL_DISTINCT}; }
inline CuemuFill __uninit() { return {CUEMU_FILL_UNINIT}; }
inline CuemuFill __zero() { return {CUEMU_FILL_ZERO}; }
inline CuemuFill __ramp(long double first = 0, long double step = 1) {
  return {CUEMU_FILL_RAMP, first, step};
}
inline CuemuFill __random(long double low, long double high, long long seed = -1) {
  return {CUEMU_FILL_RANDOM, low, high, seed};
}
template <class T, size_t length> CuemuFill __list(const T (&elements)[length]) {
  return {CUEMU_FILL_LIST, 0, 0, 0, (const void *)elements, length};
}

template <class T, class Value> CuemuFill __constant(Value number, Flag<true>) {
  return __ramp((long double)number, 0);
}
template <class T> CuemuFill __constant(const T &element, Flag<false>) {
  return {CUEMU_FILL_REPEATED,
          0,
          0,
          0,
          memcpy(malloc(sizeof(T)), (const void *)&element, sizeof(T)),
          1};
}
/* A number is for each scalar, and anything else for each element. */
template <class T, class Value> CuemuFill __constant(Value value) {
  return __constant<T>(value, Flag<__is_arithmetic(Value) || __is_enum(Value)>());
}

/* ---- Buffers ---- */

template <class T> struct _Buffer {
  static_assert(!__is_void(T), "cuemu needs the type of a buffer's elements, and void is none");
  CuemuValues *values;
  size_t bytes;
  T *__address;

  CUEMU_INLINE _Buffer(const char *label, long long length, CuemuFill fill) {
    values = values_of<T>(label, length);
    bytes = length * sizeof(T);
    cuemu_values_check_allocation(values, ::cudaMalloc((void **)&__address, bytes));
    if (const void *start = cuemu_values_fill(values, &fill))
      ::cudaMemcpy((void *)__address, start, bytes, cudaMemcpyHostToDevice);
  }
  CUEMU_INLINE _Buffer(const char *label, CuemuFill list)
      : _Buffer(label, list.element_count, list) {}
  _Buffer(const _Buffer &) = delete;
  CUEMU_INLINE ~_Buffer() {
    ::cudaFree((void *)__address);
    cuemu_values_free(values);
  }
  template <class Row> Row *__rows() { return (Row *)__address; }
};

template <class T> CUEMU_INLINE void __collect(_Buffer<T> &buffer, CuemuShowing showing) {
  ::cudaMemcpy(cuemu_values_results(buffer.values), (const void *)buffer.__address, buffer.bytes,
               cudaMemcpyDeviceToHost);
  cuemu_values_show(buffer.values, showing);
}

template <class T>
CUEMU_INLINE void __fill_variable(const char *name, T &variable, CuemuFill fill) {
  CuemuValues *values = values_of<_Plain<_Element<T>>>(name, sizeof(T) / sizeof(_Element<T>));
  if (const void *start = cuemu_values_fill(values, &fill))
    ::cudaMemcpyToSymbol((const void *)&variable, start, sizeof(T));
  cuemu_values_free(values);
}

/* ---- Launches ---- */

template <class... Parameters>
CUEMU_INLINE void __allow_shared(void (*kernel)(Parameters...), size_t bytes) {
  cudaFuncAttributes attributes;
  int most;
  ::cudaFuncGetAttributes(&attributes, (const void *)kernel);
  ::cudaDeviceGetAttribute(&most, cudaDevAttrMaxSharedMemoryPerBlockOptin, 0);
  most -= (int)attributes.sharedSizeBytes;
  if (bytes > (size_t)attributes.maxDynamicSharedSizeBytes)
    ::cudaFuncSetAttribute((const void *)kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                           bytes < (size_t)most ? (int)bytes : most);
}

template <class... Parameters> struct Cooperative {
  void (*kernel)(Parameters...);
  dim3 grid, block;
  size_t shared_bytes;

  CUEMU_INLINE void __launch(Parameters... arguments) {
    void *addresses[] = {(void *)&arguments..., 0};
    ::cudaLaunchCooperativeKernel((const void *)kernel, grid, block, addresses, shared_bytes, 0);
  }
};

template <class... Parameters>
Cooperative<Parameters...> __cooperative(void (*kernel)(Parameters...), dim3 grid, dim3 block,
                                         size_t shared_bytes = 0, cudaStream_t = 0) {
  return {kernel, grid, block, shared_bytes};
}

/* Nothing asks whether a launch could start, so that one which could not becomes a finding. */
static CUEMU_INLINE bool __device_has_stopped() { return ::cudaDeviceSynchronize() != cudaSuccess; }

} // namespace __cuemu_launch

#endif
