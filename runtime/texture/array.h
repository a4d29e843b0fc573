/* array.h: CUDA arrays. Each is an ordinary allocation, with no gap between its rows. */
#ifndef CUEMU_RUNTIME_ARRAY_H
#define CUEMU_RUNTIME_ARRAY_H
#include "emu/device/textures/texture.h"
#include "runtime/core/api.h"

enum { MOST_LEVELS = 18 };

/* A mipmapped array is stored as consecutive levels, and its handle is the first one. */
struct cudaArray {
  Image image;
  cudaChannelFormatDesc format;
  cudaExtent extent;
  unsigned flags;
  unsigned level_count; /* 0 in all but the first level */
  bool is_mipmapped;
  struct cudaArray *next;
};

cudaError_t array_check(cudaArray_const_t array);
cudaError_t format_check(const cudaChannelFormatDesc *format);

static inline unsigned format_channels(const cudaChannelFormatDesc *format) {
  return 1 + (format->y != 0) + (format->z != 0) + (format->w != 0);
}
static inline size_t format_bytes(const cudaChannelFormatDesc *format) {
  return format_channels(format) * (size_t)format->x / 8;
}

#endif
