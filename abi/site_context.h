/* site_context.h: what the source says about a site, from which the machine works out the cause of
 * a fault. compiler/lower/context/ fills it in for emu/check/causes/. No check depends on it. */
#ifndef CUEMU_SITE_CONTEXT_H
#define CUEMU_SITE_CONTEXT_H
#include <stdint.h>

/* What a value is computed from. */
enum {
  INPUT_THREAD = 7,     /* a bit for each of threadIdx.x, y and z */
  INPUT_BLOCK = 7 << 3, /* the same for blockIdx */
  INPUT_BLOCK_SHIFT = 3,
  INPUT_LANE = 1 << 6,      /* the thread's index, split into a warp and a lane */
  INPUT_GRID_WIDE = 1 << 7, /* it grows with blockIdx, which nothing has taken off again */
  INPUT_LOOP = 1 << 8,      /* it changes from one round of a loop to the next */
  INPUT_MEMORY = 1 << 9,
  INPUT_NARROW_PRODUCT = 1 << 10, /* a multiplication in 32 bits */
  INPUT_UNKNOWN = 1 << 11,        /* it may depend on anything else too */
  /* It starts as the thread's number in the grid, and steps by a constant, blockDim or gridDim. */
  INPUT_SHORT_STRIDE = 1 << 12
};

/* How a statement such as `*p += x` changes the cell that it reads and writes. */
typedef enum {
  UPDATE_NONE,
  UPDATE_ADD,
  UPDATE_AND,
  UPDATE_OR,
  UPDATE_XOR,
  UPDATE_EXTREME, /* keeps a minimum or a maximum */
  UPDATE_OTHER
} UpdateKind;

/* A construct is a function, a loop or a conditional statement. Each has a site of its own, after
 * the sites of all instructions. */
enum {
  CONSTRUCT_LOOP = 1,
  CONSTRUCT_CONDITIONAL = 2,
  CONSTRUCT_HAS_BARRIER = 4,
  CONSTRUCT_HAS_CALL = 8, /* of a function that was not inlined, and so may have a barrier */
  STORE_OF_CONSTANT = 16,
  /* All threads of a block add the same value, which is no constant. */
  UPDATE_BY_UNIFORM = 32,
  /* The new value also comes from another cell of the same array, as in a sort. */
  UPDATE_FROM_NEIGHBOUR = 64,
  LOAD_OF_INDEX = 128, /* what it reads becomes the subscript of a store */
  /* The index alone decides the new value, as in `b[i] += a[i]`. */
  UPDATE_BY_INDEX = 256
};

enum { CUEMU_MAX_SOURCES = 2 };

typedef struct {
  uint32_t construct; /* the site of the innermost one around it; 0 for a function, or if unknown */
  uint32_t store;     /* for the load and the store of an update: the site of that store */
  uint32_t inputs;    /* of an access's address, or of a construct's condition */
  uint16_t update;    /* UpdateKind */
  uint16_t traits;    /* CONSTRUCT_, STORE_, UPDATE_ and LOAD_ bits */
  /* For a store: the sites of some loads that its value may come from, or zeros. */
  uint32_t sources[CUEMU_MAX_SOURCES];
  uint32_t element_size; /* for such a load: of the array that it subscripts, or 0 */
} CuemuContext;

#endif
