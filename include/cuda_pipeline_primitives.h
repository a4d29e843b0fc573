/* cuda_pipeline_primitives.h: asynchronous copies into shared memory, as plain functions. */
#ifndef CUEMU_PIPELINE_PRIMITIVES_H
#define CUEMU_PIPELINE_PRIMITIVES_H
#ifdef __CUDA__

namespace __cuemu {
/* Copying this checks the alignment too. */
template <size_t Bytes> struct alignas(Bytes) Piece {
  unsigned char bytes[Bytes];
};
template <size_t Bytes> CUEMU_DEVICE void copy_piece(void *to, const void *from) {
  *(Piece<Bytes> *)to = *(const Piece<Bytes> *)from;
}
} // namespace __cuemu

/* The last `zeros` of the bytes are cleared instead of copied. */
CUEMU_DEVICE void __pipeline_memcpy_async(void *to, const void *from, size_t bytes,
                                          size_t zeros = 0) {
  if ((bytes != 4 && bytes != 8 && bytes != 16) || zeros > bytes)
    __cuemu_assert_fail("__pipeline_memcpy_async copies 4, 8 or 16 bytes");
  if (zeros) {
    __builtin_memcpy(to, from, bytes - zeros);
    __builtin_memset((char *)to + bytes - zeros, 0, zeros);
  } else if (bytes == 4) {
    __cuemu::copy_piece<4>(to, from);
  } else if (bytes == 8) {
    __cuemu::copy_piece<8>(to, from);
  } else {
    __cuemu::copy_piece<16>(to, from);
  }
  __cuemu_note_copy(to, from, bytes, bytes - zeros, false);
}
CUEMU_DEVICE void __pipeline_commit() { __cuemu_note_commit(); }
CUEMU_DEVICE void __pipeline_wait_prior(size_t newest) { __cuemu_note_wait(newest); }

#include "cuda_awbarrier_primitives.h"
CUEMU_DEVICE void __pipeline_arrive_on(__mbarrier_t *barrier) {
  asm volatile("cp.async.mbarrier.arrive.b64 [%0];" ::"l"(barrier) : "memory");
}

#endif
#endif
