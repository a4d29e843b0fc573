/* texture_unit.h: what device code asks of the texture unit. The machine makes a fetch, and names
 * the texels so that device code can read them too, for the checks to see. This header is both C
 * and CUDA C++. */
#ifndef CUEMU_TEXTURE_UNIT_H
#define CUEMU_TEXTURE_UNIT_H
#include "primitives.h"

/* A gather adds the number of its channel. */
enum CuemuFetch { CUEMU_FETCH_SAMPLE, CUEMU_FETCH_INDEX, CUEMU_FETCH_GATHER };

enum { CUEMU_MOST_TEXELS = 16 }; /* the corners of a cube, in two mipmap levels */

typedef struct {
  unsigned results[4]; /* their bits */
  unsigned count;      /* 0 if nothing is checked */
  unsigned channels, channel_bytes;
  unsigned zero;                         /* which the optimiser cannot know */
  const char *texels[CUEMU_MOST_TEXELS]; /* of a gather: one channel, or null, for each result */
} CuemuFetched;

/* `index` is the layer, or the element of linear memory. */
CUEMU_PRIMITIVE void __cuemu_texture_fetch(CuemuFetched *fetched, unsigned long long texture,
                                           unsigned fetch, float x, float y, float z, int index,
                                           float level);

/* A texture whose results are just the bytes of its texels, at coordinates that count them. */
typedef struct {
  const char *base;
  __SIZE_TYPE__ pitch;
  unsigned width, height; /* 0 for any other texture */
  int only_at_centres;    /* it is filtered */
} CuemuPlainTexture;

CUEMU_PRIMITIVE const CuemuPlainTexture *
__cuemu_plain_texture(unsigned long long texture, unsigned channels, unsigned channel_bytes)
    __attribute__((const));
/* These give a texel that lies within; else null. They are inlined from the device library. */
CUEMU_PRIMITIVE const void *__cuemu_indexed_texel(const CuemuPlainTexture *texture, unsigned bytes,
                                                  int index);
CUEMU_PRIMITIVE const void *__cuemu_nearest_texel(const CuemuPlainTexture *texture, unsigned bytes,
                                                  float x, float y);

/* The mipmap level for the steps from a pixel to its two neighbours. */
CUEMU_PRIMITIVE float __cuemu_mipmap_level(unsigned long long texture, float x, float y, float z,
                                           float other_x, float other_y, float other_z)
    __attribute__((const));

/* Null outside the surface, unless `clamps`. `x` is in bytes, and `slice` is z, a layer or a face.
 */
CUEMU_PRIMITIVE void *__cuemu_surface_address(unsigned long long surface, unsigned bytes, int x,
                                              int y, int slice, int clamps) __attribute__((const));
/* Reports an access that got no address. Returns 0 if nothing is checked. */
CUEMU_PRIMITIVE int __cuemu_texture_report_miss(unsigned long long surface, int x, int y, int slice,
                                                int writes);

#endif
