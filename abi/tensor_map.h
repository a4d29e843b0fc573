/* tensor_map_abi.h: what a CUtensorMap holds, and where the pieces of its boxes lie. */
#ifndef CUEMU_TENSOR_MAP_ABI_H
#define CUEMU_TENSOR_MAP_ABI_H
#include <stddef.h>
#include <stdint.h>

enum { TENSOR_MOST_AXES = 5, BULK_PIECE = 16, TENSOR_MAP_MAGIC = 0x70616d54 };

typedef enum {
  ELEMENT_U8,
  ELEMENT_U16,
  ELEMENT_U32,
  ELEMENT_S32,
  ELEMENT_U64,
  ELEMENT_S64,
  ELEMENT_F16,
  ELEMENT_F32,
  ELEMENT_F64,
  ELEMENT_BF16,
  ELEMENT_TF32
} TensorElement;

/* Axis 0 is the contiguous one. */
typedef struct {
  uint64_t address;
  uint64_t fill; /* for elements outside the tensor */
  uint64_t pitches[TENSOR_MOST_AXES];
  uint32_t last[TENSOR_MOST_AXES];   /* the highest coordinates */
  uint16_t counts[TENSOR_MOST_AXES]; /* in a box: pieces along axis 0, else steps */
  uint16_t row_bytes;                /* from one row of a box to the next, in shared memory */
  uint32_t pieces;                   /* in a box */
  uint32_t magic;
  uint8_t steps[TENSOR_MOST_AXES];
  uint8_t rank, element;
  uint8_t swizzle_span; /* BULK_PIECE for none */
} TensorMap;

typedef struct {
  TensorMap map;
  int32_t corner[TENSOR_MOST_AXES];
} TensorBox;

typedef struct {
  uint64_t global;
  int32_t offset; /* in shared memory, from the box's start */
  uint32_t bytes; /* that are within the tensor */
} TensorPiece;

/* `start` is the shared address of the box. */
TensorPiece __cuemu_tensor_piece(const TensorBox *box, uint32_t index, uint32_t start);

/* Within each `span` bytes, pieces change places by the number of their 128 bytes. */
static inline uint32_t swizzled(uint32_t address, uint32_t span) {
  return address ^ (address >> 3 & (span - BULK_PIECE));
}

#endif
