/* transfer_rows.h: where the rows of a transfer lie. */
#ifndef CUEMU_RUNTIME_TRANSFER_ROWS_H
#define CUEMU_RUNTIME_TRANSFER_ROWS_H
#include "runtime/memory/transfer.h"

static inline size_t row_count(const Transfer *transfer) {
  return transfer->is_box ? transfer->rows * transfer->layers : 1;
}

static inline bool is_empty(const Transfer *transfer) {
  return !transfer->bytes || (transfer->is_box && !(transfer->rows && transfer->layers));
}

static inline size_t row_offset(const Transfer *transfer, Pitch pitch, size_t row) {
  return row ? row / transfer->rows * pitch.layer + row % transfer->rows * pitch.row : 0;
}

/* The distance from the first byte to the end of the last row, or SIZE_MAX if that overflows. */
static inline size_t span(const Transfer *transfer, Pitch pitch) {
  size_t layers, rows, sum = transfer->bytes;
  bool overflows =
      transfer->is_box &&
      (__builtin_mul_overflow(transfer->layers - 1, pitch.layer, &layers) ||
       __builtin_mul_overflow(transfer->rows - 1, pitch.row, &rows) ||
       __builtin_add_overflow(sum, layers, &sum) || __builtin_add_overflow(sum, rows, &sum));
  return overflows ? SIZE_MAX : sum;
}

/* How many bytes of a row lie within their buffer, if the last `excess` of the span do not. */
static inline size_t row_within(const Transfer *transfer, Pitch pitch, size_t excess, size_t row) {
  size_t limit = span(transfer, pitch) - excess, offset = row_offset(transfer, pitch, row);
  return offset < limit ? smaller(transfer->bytes, limit - offset) : 0;
}

#endif
