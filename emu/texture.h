/* texture.h: the texture unit. A texture or a surface is known to device code by a small number. */
#ifndef CUEMU_TEXTURE_H
#define CUEMU_TEXTURE_H
#include "cuemu/texture_unit.h"
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum { ADDRESS_WRAP, ADDRESS_CLAMP, ADDRESS_MIRROR, ADDRESS_BORDER } AddressMode;

typedef struct {
  char *base;
  size_t pitch;
  int32_t size[3]; /* in texels, at least 1; the last counts the depth, or all layers and faces */
} Image;

typedef struct {
  const Image *levels;
  unsigned level_count;
  unsigned axes; /* along which it is addressed and filtered */
  bool is_cubemap;
  unsigned channels, channel_bytes;
  enum CuemuDecoding decoding;
  bool gives_floats, is_normalised, is_linear, blends_levels;
  AddressMode modes[3];
  float border[4], level_bias, least_level, most_level;
} Texture;

/* The texture must stay as it is for the rest of the run, since queued work may still use it. */
uint64_t texture_add(const Texture *texture);
/* NULL if there is none. */
const Texture *texture_find(uint64_t handle);

#endif
