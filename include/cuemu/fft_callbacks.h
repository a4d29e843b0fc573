/* fft_callbacks.h: the kernel that calls cuFFT's callbacks. Only cufftXt.h includes this.
 *
 * A callback is device code, so a kernel has to call it, and the library has none. The kernel is
 * therefore compiled with the program, and cufftXtSetCallback passes it on. It moves each element
 * between the program's data and a packed array, which is what the library then transforms. */
#ifndef CUEMU_FFT_CALLBACKS_H
#define CUEMU_FFT_CALLBACKS_H

/* The batch, and three dimensions. */
enum { CUEMU_FFT_AXES = 4 };

typedef struct {
  cufftXtCallbackType type;
  void *routine, *caller_info, *data, *packed;
  size_t total, counts[CUEMU_FFT_AXES], strides[CUEMU_FFT_AXES]; /* the innermost first */
} CuemuFftPass;

CUEMU_BEGIN_C
cufftResult cufftXtSetCallbackKernel(const void *kernel, cufftHandle plan, void **callback_routine,
                                     cufftXtCallbackType cbType, void **caller_info);
CUEMU_END_C

#ifdef __CUDACC__
template <class Element> __device__ void __cuemu_fft_call(const CuemuFftPass &pass, size_t index) {
  extern __shared__ __align__(16) char __cuemu_fft_shared[];
  typedef Element (*Load)(void *, size_t, void *, void *);
  typedef void (*Store)(void *, size_t, Element, void *, void *);
  Element *element = (Element *)pass.packed + index;
  size_t offset = 0;
  for (int axis = 0; axis < CUEMU_FFT_AXES; index /= pass.counts[axis++])
    offset += index % pass.counts[axis] * pass.strides[axis];
  if (pass.type < CUFFT_CB_ST_COMPLEX)
    *element = ((Load)pass.routine)(pass.data, offset, pass.caller_info, __cuemu_fft_shared);
  else
    ((Store)pass.routine)(pass.data, offset, *element, pass.caller_info, __cuemu_fft_shared);
}

/* It is a template so that only a program with callbacks gets it. */
template <class Pass> static __global__ void cufft_callback(Pass pass) {
  size_t index = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
  if (index >= pass.total) return;
  switch (pass.type % CUFFT_CB_ST_COMPLEX) {
  case CUFFT_CB_LD_COMPLEX: return __cuemu_fft_call<cufftComplex>(pass, index);
  case CUFFT_CB_LD_COMPLEX_DOUBLE: return __cuemu_fft_call<cufftDoubleComplex>(pass, index);
  case CUFFT_CB_LD_REAL: return __cuemu_fft_call<cufftReal>(pass, index);
  default: return __cuemu_fft_call<cufftDoubleReal>(pass, index);
  }
}

#define cufftXtSetCallback(...)                                                                    \
  cufftXtSetCallbackKernel((const void *)cufft_callback<CuemuFftPass>, __VA_ARGS__)
#endif

#endif
