/* mma.h: PTX's mma and wgmma, where a warp computes A * B + C and each lane holds a share of each.
 *
 * Every lane gives its shares, the warp meets, and every lane takes its results. None of this needs
 * a running thread, so each engine can use it. `block` is the base of its shared memory. */
#ifndef CUEMU_MMA_H
#define CUEMU_MMA_H
#include <stdbool.h>
#include <stdint.h>

typedef enum {
  MMA_F16,
  MMA_BF16,
  MMA_TF32,
  MMA_F32,
  MMA_E4M3,
  MMA_E5M2,
  MMA_F64,
  MMA_S32,
  MMA_S8,
  MMA_U8,
  MMA_S4,
  MMA_U4,
  MMA_B1
} MmaElement;

/* B has 8 columns. This travels in one register. */
typedef struct {
  uint8_t rows;
  uint8_t words;   /* of 32 bits, in a row of A */
  uint8_t a, b, c; /* MmaElement */
  uint8_t flags;
  uint8_t factors; /* how a wgmma reads them; only for its note */
  uint8_t unused;
} MmaShape;

enum {
  MMA_SATURATES = 1,
  MMA_XOR = 2,        /* bits are counted where they differ */
  MMA_WARP_GROUP = 4, /* wgmma */
  MMA_QUADS = 8,      /* m8n8k4 on halves: four products, of eight lanes each */
  MMA_A_BY_COLUMN = 16,
  MMA_B_BY_ROW = 32
};

enum {
  MMA_A_IN_SHARED = 1,
  MMA_A_TURNED = 2, /* its outer index is the contiguous one */
  MMA_B_TURNED = 4,
  MMA_A_NEGATED = 8,
  MMA_B_NEGATED = 16
};

enum { MMA_MOST_WORDS = 8 };

/* Pairs of registers, with the first in the lower bits. */
void __cuemu_mma_give(void *block, uint32_t rank, uint64_t a0, uint64_t a1, uint64_t b, uint64_t c0,
                      uint64_t c1, uint64_t c2, uint64_t c3);
/* Register `at` of the result. `sources` is there for the checks, which pass its taint on. */
uint32_t __cuemu_mma_take(void *block, uint32_t rank, MmaShape shape, uint32_t at,
                          uint64_t sources);

/* The shared address of a matrix's element, for wgmma. `inner` is in bytes. */
uint32_t __cuemu_mma_locate(uint64_t descriptor, uint32_t outer, uint32_t inner, uint32_t turned);

/* These notes do need a running thread. The first follows the first step of a wgmma, and the second
 * comes for each of its registers, with the variable that holds it or NULL. */
void __cuemu_note_product(MmaShape shape, uint64_t a, uint64_t b, uint32_t adds);
void __cuemu_note_accumulator(void *address, unsigned before, unsigned after);
/* Before a wait, and before the program needs or replaces what may be an accumulator. */
void __cuemu_note_product_wait(void);
void __cuemu_note_accumulator_use(const void *address);

#endif
