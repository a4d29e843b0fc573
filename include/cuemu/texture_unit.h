/* texture_unit.h: how the machine tells device code which texels a fetch reads. Device code reads
 * them itself, so the checks see it. This header is both C and CUDA C++. */
#ifndef CUEMU_TEXTURE_UNIT_H
#define CUEMU_TEXTURE_UNIT_H
#include "primitives.h"

enum CuemuFetch { CUEMU_FETCH_SAMPLE, CUEMU_FETCH_INDEX, CUEMU_FETCH_GATHER };

/* What turns a channel's bits into a result. */
enum CuemuDecoding {
  CUEMU_AS_STORED,
  CUEMU_SIGN_EXTENDED,
  CUEMU_FROM_HALF,
  CUEMU_UNSIGNED_FRACTION,
  CUEMU_SIGNED_FRACTION
};

enum { CUEMU_MOST_TEXELS = 16 }; /* the corners of a cube, in two mipmap levels */

typedef struct {
  unsigned count, channels, channel_bytes, decoding;
  int is_filtered;    /* the result is a weighted sum; else there is at most one texel */
  unsigned border[4]; /* the bits of its share in the result */
  float weights[CUEMU_MOST_TEXELS];
  const char *texels[CUEMU_MOST_TEXELS]; /* in a gather, null stands for the border */
} CuemuFootprint;

/* Returns 0 if there is no such texture. `index` is the layer, or the element of linear memory. */
CUEMU_PRIMITIVE int __cuemu_texture_footprint(CuemuFootprint *footprint, unsigned long long texture,
                                              unsigned fetch, float x, float y, float z, int index,
                                              float level);
/* The texel, if the result is just its bytes; else null. */
CUEMU_PRIMITIVE const void *__cuemu_texel(unsigned long long texture, unsigned fetch,
                                          unsigned channels, unsigned channel_bytes, float x,
                                          float y, float z, int index) __attribute__((const));
/* The mipmap level at which a step of (x, y, z) is one texel long. */
CUEMU_PRIMITIVE float __cuemu_mipmap_level(unsigned long long texture, float x, float y, float z)
    __attribute__((const));
/* Null outside the surface, unless `clamps`. `x` is in bytes, and `slice` is z, a layer or a face.
 */
CUEMU_PRIMITIVE void *__cuemu_surface_address(unsigned long long surface, unsigned bytes, int x,
                                              int y, int slice, int clamps) __attribute__((const));

#endif
