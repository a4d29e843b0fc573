/* Copies to and from arrays are ordinary copies, once they are known to fit. */
#include "runtime/texture/array.h"

/* A rectangle in the array's first slice. With a `height` of 0 it is a run of `width` bytes, which
 * may go on into the next rows. */
static cudaError_t locate(cudaArray_const_t array, size_t x, size_t y, size_t width, size_t height,
                          char **start) {
  TRY(array_check(array));
  size_t pitch = array->image.pitch, rows = array->image.size[1];
  bool fits = x <= pitch && y < rows &&
              (height ? width <= pitch - x && height <= rows - y : width <= (rows - y) * pitch - x);
  REQUIRE(fits, cudaErrorInvalidValue, "the copy leaves the array, which has %zu rows of %zu bytes",
          rows, pitch);
  *start = array->image.base + y * pitch + x;
  return cudaSuccess;
}

static cudaError_t check_direction(cudaMemcpyKind kind, cudaMemcpyKind away) {
  REQUIRE(kind != away && kind != cudaMemcpyHostToHost, cudaErrorInvalidMemcpyDirection,
          "the direction has the array on the host");
  return cudaSuccess;
}

#define LOCATE(start, ...)                                                                         \
  char *(start) = NULL;                                                                            \
  TRY(locate(__VA_ARGS__, &(start)))

cudaError_t cudaMemcpy2DToArray(cudaArray_t to, size_t x, size_t y, const void *from, size_t pitch,
                                size_t width, size_t height, cudaMemcpyKind kind) {
  API_BEGIN();
  TRY(check_direction(kind, cudaMemcpyDeviceToHost));
  LOCATE(target, to, x, y, width, height);
  return cudaMemcpy2D(target, to->image.pitch, from, pitch, width, height, kind);
}

cudaError_t cudaMemcpy2DToArrayAsync(cudaArray_t to, size_t x, size_t y, const void *from,
                                     size_t pitch, size_t width, size_t height, cudaMemcpyKind kind,
                                     cudaStream_t stream) {
  API_BEGIN();
  TRY(check_direction(kind, cudaMemcpyDeviceToHost));
  LOCATE(target, to, x, y, width, height);
  return cudaMemcpy2DAsync(target, to->image.pitch, from, pitch, width, height, kind, stream);
}

cudaError_t cudaMemcpy2DFromArray(void *to, size_t pitch, cudaArray_const_t from, size_t x,
                                  size_t y, size_t width, size_t height, cudaMemcpyKind kind) {
  API_BEGIN();
  TRY(check_direction(kind, cudaMemcpyHostToDevice));
  LOCATE(source, from, x, y, width, height);
  return cudaMemcpy2D(to, pitch, source, from->image.pitch, width, height, kind);
}

cudaError_t cudaMemcpy2DFromArrayAsync(void *to, size_t pitch, cudaArray_const_t from, size_t x,
                                       size_t y, size_t width, size_t height, cudaMemcpyKind kind,
                                       cudaStream_t stream) {
  API_BEGIN();
  TRY(check_direction(kind, cudaMemcpyHostToDevice));
  LOCATE(source, from, x, y, width, height);
  return cudaMemcpy2DAsync(to, pitch, source, from->image.pitch, width, height, kind, stream);
}

cudaError_t cudaMemcpy2DArrayToArray(cudaArray_t to, size_t to_x, size_t to_y,
                                     cudaArray_const_t from, size_t from_x, size_t from_y,
                                     size_t width, size_t height, cudaMemcpyKind kind) {
  API_BEGIN();
  TRY(check_direction(kind, cudaMemcpyHostToDevice));
  LOCATE(source, from, from_x, from_y, width, height);
  return cudaMemcpy2DToArray(to, to_x, to_y, source, from->image.pitch, width, height, kind);
}

cudaError_t cudaMemcpyToArray(cudaArray_t to, size_t x, size_t y, const void *from, size_t bytes,
                              cudaMemcpyKind kind) {
  API_BEGIN();
  TRY(check_direction(kind, cudaMemcpyDeviceToHost));
  LOCATE(target, to, x, y, bytes, 0);
  return cudaMemcpy(target, from, bytes, kind);
}

cudaError_t cudaMemcpyToArrayAsync(cudaArray_t to, size_t x, size_t y, const void *from,
                                   size_t bytes, cudaMemcpyKind kind, cudaStream_t stream) {
  API_BEGIN();
  TRY(check_direction(kind, cudaMemcpyDeviceToHost));
  LOCATE(target, to, x, y, bytes, 0);
  return cudaMemcpyAsync(target, from, bytes, kind, stream);
}

cudaError_t cudaMemcpyFromArray(void *to, cudaArray_const_t from, size_t x, size_t y, size_t bytes,
                                cudaMemcpyKind kind) {
  API_BEGIN();
  TRY(check_direction(kind, cudaMemcpyHostToDevice));
  LOCATE(source, from, x, y, bytes, 0);
  return cudaMemcpy(to, source, bytes, kind);
}

cudaError_t cudaMemcpyFromArrayAsync(void *to, cudaArray_const_t from, size_t x, size_t y,
                                     size_t bytes, cudaMemcpyKind kind, cudaStream_t stream) {
  API_BEGIN();
  TRY(check_direction(kind, cudaMemcpyHostToDevice));
  LOCATE(source, from, x, y, bytes, 0);
  return cudaMemcpyAsync(to, source, bytes, kind, stream);
}

cudaError_t cudaMemcpyArrayToArray(cudaArray_t to, size_t to_x, size_t to_y, cudaArray_const_t from,
                                   size_t from_x, size_t from_y, size_t bytes,
                                   cudaMemcpyKind kind) {
  API_BEGIN();
  TRY(check_direction(kind, cudaMemcpyHostToDevice));
  LOCATE(source, from, from_x, from_y, bytes, 0);
  return cudaMemcpyToArray(to, to_x, to_y, source, bytes, kind);
}
