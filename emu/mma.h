/* mma.h: PTX's mma.sync, where a warp computes A * B + C and each lane holds a share of each. */
#ifndef CUEMU_MMA_H
#define CUEMU_MMA_H
#include <stdint.h>

typedef enum { MMA_F16, MMA_BF16, MMA_TF32, MMA_F32, MMA_F64, MMA_S8, MMA_U8, MMA_S32 } MmaElement;

/* A is `rows` by `depth`, and B has 8 columns. This travels in one register. */
typedef struct {
  uint8_t rows, depth;
  uint8_t a, b, c; /* MmaElement */
  uint8_t saturates;
  uint8_t unused[2];
} MmaShape;

/* A lane's registers, with the first in the lowest bits. */
typedef struct {
  uint64_t words[2];
} MmaFragment;

MmaFragment __cuemu_mma(MmaShape shape, MmaFragment a, uint64_t b, MmaFragment c);

#endif
