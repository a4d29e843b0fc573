/* texture.h: the texture unit. A texture or a surface is known to device code by a small number. */
#ifndef CUEMU_TEXTURE_H
#define CUEMU_TEXTURE_H
#include "cuemu/texture_unit.h"
#include "emu/execute/tasks/task.h"
#include <stddef.h>

typedef enum { ADDRESS_WRAP, ADDRESS_CLAMP, ADDRESS_MIRROR, ADDRESS_BORDER } AddressMode;

/* What turns a channel's bits into a result. */
typedef enum {
  READ_UNSIGNED,
  READ_SIGNED,
  READ_FLOAT,
  READ_HALF,
  READ_UNSIGNED_FRACTION,
  READ_SIGNED_FRACTION,
  READ_SRGB
} Reading;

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
  Reading reading;
  bool is_normalised, is_linear, blends_levels, is_anisotropic;
  AddressMode modes[3];
  float level_bias, least_level, most_level;
  char border[16];         /* a texel */
  CuemuPlainTexture plain; /* texture_add sets it */

  const CuemuSite *destroyed_at;
  Frontier users; /* the work that was submitted before that */
  _Atomic bool destroyed;
} Texture;

/* The texture must stay as it is for the rest of the run, since queued work may still use it. */
uint64_t texture_add(Texture *texture);
/* NULL if there is none. */
Texture *texture_find(uint64_t handle);
void texture_destroy(Texture *texture, const CuemuSite *site);

/* ---- texture_faults.c ---- */

/* Reports if the running thread may not use the texture, which may be NULL. */
void texture_check_use(const Texture *texture, const char *access);

/* ---- texture_filter.c ---- */

enum { WHOLE_WEIGHT = 256 };

/* Up to four neighbours in one slice of one level. */
typedef struct {
  unsigned count;
  const char *texels[4];
  unsigned weights[4];
} Quad;

void texture_set_border(Texture *texture, const float *colour);
/* These give the bits of a result. */
uint32_t texture_read(const Texture *texture, const char *texel, unsigned channel);
uint32_t texture_blend(const Texture *texture, const Quad *quads, unsigned count, unsigned channel);

#endif
