/* Tensor maps. Any rule that a GPU's driver enforces is enforced here, and named. */
#include "runtime/driver/driver.h"

#include "abi/tensor_map.h"
#include <string.h>

_Static_assert(sizeof(TensorMap) <= sizeof(CUtensorMap), "a map must fit its opaque form");

enum { LONGEST_BOX = 256, LONGEST_STEP = 8, PITCH_BITS = 40 };

/* By CUtensorMapDataType. */
static const struct {
  uint8_t element, bytes;
} types[] = {{ELEMENT_U8, 1},  {ELEMENT_U16, 2},  {ELEMENT_U32, 4}, {ELEMENT_S32, 4},
             {ELEMENT_U64, 8}, {ELEMENT_S64, 8},  {ELEMENT_F16, 2}, {ELEMENT_F32, 4},
             {ELEMENT_F64, 8}, {ELEMENT_BF16, 2}, {ELEMENT_F32, 4}, {ELEMENT_TF32, 4},
             {ELEMENT_TF32, 4}};

#define EXPECT(condition, ...) REQUIRE(condition, CUDA_ERROR_INVALID_VALUE, __VA_ARGS__)

static cudaError_t set_address(TensorMap *map, void *address) {
  EXPECT((uintptr_t)address % BULK_PIECE == 0, "the tensor must be aligned to 16 bytes");
  map->address = (uintptr_t)address;
  return cudaSuccess;
}

static cudaError_t set_axis(TensorMap *map, unsigned axis, uint64_t size, uint64_t pitch,
                            uint32_t box, uint32_t step) {
  EXPECT(size - 1 <= UINT32_MAX, "the size along axis %u must be from 1 to 2^32", axis);
  EXPECT(!axis || (pitch % BULK_PIECE == 0 && !(pitch >> PITCH_BITS)),
         "the stride of axis %u must be a multiple of 16 bytes, below 2^40", axis);
  EXPECT(box - 1 < LONGEST_BOX, "the box along axis %u must have 1 to 256 elements", axis);
  EXPECT(step - 1 < LONGEST_STEP, "the element stride of axis %u must be from 1 to 8", axis);
  EXPECT(axis || box * pitch % BULK_PIECE == 0, "a row of the box must be a multiple of 16 bytes");
  map->last[axis] = size - 1;
  map->pitches[axis] = pitch;
  map->steps[axis] = step;
  map->counts[axis] = axis ? (box + step - 1) / step : box * pitch / BULK_PIECE;
  map->pieces *= map->counts[axis];
  return cudaSuccess;
}

static cudaError_t set_swizzle(TensorMap *map, CUtensorMapSwizzle swizzle) {
  EXPECT((unsigned)swizzle <= CU_TENSOR_MAP_SWIZZLE_128B,
         "compute capability 9.0 has no such swizzle");
  unsigned row = map->counts[0] * BULK_PIECE;
  map->swizzle_span = BULK_PIECE << swizzle;
  map->row_bytes = swizzle ? map->swizzle_span : row;
  EXPECT(row <= map->row_bytes, "a row of the box has %u bytes, more than its swizzle spans", row);
  return cudaSuccess;
}

CUresult cuTensorMapEncodeTiled(CUtensorMap *map, CUtensorMapDataType type, cuuint32_t rank,
                                void *address, const cuuint64_t *sizes, const cuuint64_t *pitches,
                                const cuuint32_t *box, const cuuint32_t *steps,
                                CUtensorMapInterleave interleave, CUtensorMapSwizzle swizzle,
                                CUtensorMapL2promotion promotion, CUtensorMapFloatOOBfill fill) {
  API_SCOPE(true);
  EXPECT(map && sizes && box && steps && (pitches || rank == 1), "a pointer is null");
  EXPECT((unsigned)type < COUNT_OF(types), "compute capability 9.0 has no such data type");
  EXPECT(rank - 1 < TENSOR_MOST_AXES, "the rank must be from 1 to 5");
  EXPECT((unsigned)promotion <= CU_TENSOR_MAP_L2_PROMOTION_L2_256B, "no such L2 promotion");
  EXPECT(!fill || types[type].element >= ELEMENT_F16, "integers cannot be filled with NaNs");
  if (interleave) emu_fail("interleaved tensor maps are not supported");
  TensorMap made = {.fill = fill ? 0x7ff77ff77ff77ff7 : 0,
                    .pieces = 1,
                    .magic = TENSOR_MAP_MAGIC,
                    .rank = rank,
                    .element = types[type].element};
  TRY(set_address(&made, address));
  for (unsigned axis = 0; axis < rank; axis++)
    TRY(set_axis(&made, axis, sizes[axis], axis ? pitches[axis - 1] : types[type].bytes, box[axis],
                 steps[axis]));
  TRY(set_swizzle(&made, swizzle));
  memset(map, 0, sizeof *map);
  memcpy(map, &made, sizeof made);
  return CUDA_SUCCESS;
}

CUresult cuTensorMapReplaceAddress(CUtensorMap *map, void *address) {
  API_SCOPE(true);
  REQUIRE_POINTER(map);
  TensorMap made;
  memcpy(&made, map, sizeof made);
  TRY(set_address(&made, address));
  memcpy(map, &made, sizeof made);
  return CUDA_SUCCESS;
}
