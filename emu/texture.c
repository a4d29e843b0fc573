#include "emu/texture.h"
#include "emu/util.h"
#include <math.h>
#include <string.h>

/* Weights have 8 bits. */
enum { WHOLE = 256, CUBE_FACES = 6, CHUNK = 4096, OUTSIDE = -1 };

static const Texture **chunks[CHUNK];
static _Atomic uint64_t handle_count;

uint64_t texture_add(const Texture *texture) {
  static SpinLock lock;
  spin_lock(&lock);
  uint64_t at = handle_count;
  if (at == (uint64_t)CHUNK * CHUNK) emu_fail("a run can create only %d textures", CHUNK * CHUNK);
  if (at % CHUNK == 0) chunks[at / CHUNK] = (const Texture **)emu_alloc(CHUNK * sizeof(Texture *));
  chunks[at / CHUNK][at % CHUNK] = texture;
  handle_count = at + 1;
  spin_unlock(&lock);
  return at + 1;
}

const Texture *texture_find(uint64_t handle) {
  uint64_t at = handle - 1;
  return at < handle_count ? chunks[at / CHUNK][at % CHUNK] : NULL;
}

/* ---- Addressing ---- */

static inline int64_t clamped(int64_t at, int64_t size) {
  return at < 0 ? 0 : at < size ? at : size - 1;
}

static inline int64_t addressed(int64_t at, int64_t size, AddressMode mode) {
  if ((uint64_t)at < (uint64_t)size) return at;
  if (mode == ADDRESS_BORDER) return OUTSIDE;
  if (mode == ADDRESS_CLAMP) return clamped(at, size);
  int64_t period = mode == ADDRESS_WRAP ? size : 2 * size, rest = (at % period + period) % period;
  return rest < size ? rest : period - 1 - rest;
}

/* NaN counts as 0. */
static inline int64_t rounded_down(double x) {
  if (!(fabs(x) < 0x1p60)) return isnan(x) ? 0 : (int64_t)copysign(0x1p60, x);
  int64_t whole = (int64_t)x;
  return whole - ((double)whole > x);
}

typedef struct {
  float at[3];
  int64_t slice;
} Point;

/* Picks the face that the direction points at. Ties go to the later axis. */
static void project_on_cube(Point *point) {
  float x = point->at[0], y = point->at[1], z = point->at[2];
  unsigned axis = fabsf(z) >= fabsf(x) && fabsf(z) >= fabsf(y) ? 2 : fabsf(y) >= fabsf(x);
  float major = point->at[axis], sign = major < 0 ? -1 : 1;
  float across[] = {-sign * z, x, sign * x}, down[] = {-y, sign * z, -y};
  point->at[0] = (across[axis] / fabsf(major) + 1) / 2;
  point->at[1] = (down[axis] / fabsf(major) + 1) / 2;
  point->slice = point->slice * CUBE_FACES + 2 * (int64_t)axis + (major < 0);
}

static inline Point point_of(const Texture *texture, float x, float y, float z, int layer) {
  Point point = {{x, y, z}, 0};
  if (layer && texture->axes < 3) {
    uint32_t layers = texture->levels->size[2] / (texture->is_cubemap ? CUBE_FACES : 1);
    point.slice = (int64_t)smaller((uint32_t)layer, layers - 1);
  }
  if (texture->is_cubemap) project_on_cube(&point);
  return point;
}

static inline double in_texels(const Texture *texture, const Image *image, const Point *point,
                               unsigned axis) {
  return texture->is_normalised ? (double)point->at[axis] * image->size[axis] : point->at[axis];
}

static inline char *texel_at(const Texture *texture, const Image *image, int64_t x, int64_t y,
                             int64_t z) {
  if ((x | y | z) < 0) return NULL;
  return image->base + (z * image->size[1] + y) * image->pitch +
         x * texture->channels * texture->channel_bytes;
}

static inline int64_t nearest_along(const Texture *texture, const Image *image, const Point *point,
                                    unsigned axis) {
  if (axis >= texture->axes) return axis == 2 ? point->slice : 0;
  return addressed(rounded_down(in_texels(texture, image, point, axis)), image->size[axis],
                   texture->modes[axis]);
}

static inline const char *nearest_texel(const Texture *texture, const Image *image,
                                        const Point *point) {
  return texel_at(texture, image, nearest_along(texture, image, point, 0),
                  nearest_along(texture, image, point, 1), nearest_along(texture, image, point, 2));
}

static const char *indexed_texel(const Texture *texture, int index) {
  return index < texture->levels->size[0] ? texel_at(texture, texture->levels, index, 0, 0) : NULL;
}

/* The two texels on either side of a point, and the weight of the second. */
typedef struct {
  int64_t at[2];
  unsigned weight;
} Span;

static inline Span span_along(const Texture *texture, const Image *image, const Point *point,
                              unsigned axis) {
  if (axis >= texture->axes) return (Span){{axis == 2 ? point->slice : 0, 0}, 0};
  int64_t fixed = rounded_down(in_texels(texture, image, point, axis) * WHOLE + 0.5) - WHOLE / 2;
  int64_t first = fixed >> 8, size = image->size[axis];
  AddressMode mode = texture->modes[axis];
  return (Span){{addressed(first, size, mode), addressed(first + 1, size, mode)}, fixed & 0xff};
}

/* ---- Filtering ---- */

typedef struct {
  CuemuFootprint *footprint;
  float level_weight, border_weight;
} Blend;

static inline void add_texel(Blend *blend, const char *texel, unsigned weight) {
  if (!weight) return;
  CuemuFootprint *footprint = blend->footprint;
  float share = blend->level_weight * (float)weight / WHOLE;
  if (texel) {
    footprint->weights[footprint->count] = share;
    footprint->texels[footprint->count++] = texel;
  } else {
    blend->border_weight += share;
  }
}

static inline unsigned part_of(unsigned whole, unsigned weight) {
  return (whole * weight + WHOLE / 2) / WHOLE;
}

/* The hardware splits the weight along z, x and y in turn, and rounds each time. */
static void add_level(Blend *blend, const Texture *texture, const Image *image,
                      const Point *point) {
  if (!texture->is_linear) {
    add_texel(blend, nearest_texel(texture, image, point), WHOLE);
    return;
  }
  Span x = span_along(texture, image, point, 0), y = span_along(texture, image, point, 1),
       z = span_along(texture, image, point, 2);
  for (unsigned back = 0; back <= (z.weight != 0); back++) {
    unsigned slice = back ? z.weight : WHOLE - z.weight;
    unsigned right = part_of(slice, x.weight), left = slice - right;
    unsigned top_left = part_of(left, WHOLE - y.weight), bottom_right = part_of(right, y.weight);
    add_texel(blend, texel_at(texture, image, x.at[0], y.at[0], z.at[back]), top_left);
    add_texel(blend, texel_at(texture, image, x.at[1], y.at[0], z.at[back]), right - bottom_right);
    add_texel(blend, texel_at(texture, image, x.at[0], y.at[1], z.at[back]), left - top_left);
    add_texel(blend, texel_at(texture, image, x.at[1], y.at[1], z.at[back]), bottom_right);
  }
}

/* In 256ths. */
static int64_t chosen_level(const Texture *texture, float level) {
  if (texture->level_count == 1) return 0;
  level = fminf(fmaxf(level + texture->level_bias, texture->least_level), texture->most_level);
  level = fminf(fmaxf(level, 0), (float)(texture->level_count - 1));
  return texture->blends_levels ? (int64_t)(level * WHOLE) : (int64_t)(level + 0.5) * WHOLE;
}

static void sample(Blend *blend, const Texture *texture, const Point *point, float level) {
  int64_t fixed = chosen_level(texture, level);
  float next_weight = (float)(fixed % WHOLE) / WHOLE;
  blend->level_weight = 1 - next_weight;
  add_level(blend, texture, &texture->levels[fixed / WHOLE], point);
  blend->level_weight = next_weight;
  if (next_weight > 0) add_level(blend, texture, &texture->levels[fixed / WHOLE + 1], point);
}

static void gather(CuemuFootprint *footprint, const Texture *texture, const Point *point) {
  static const unsigned corners[4][2] = {{0, 1}, {1, 1}, {1, 0}, {0, 0}};
  const Image *image = texture->levels;
  Span x = span_along(texture, image, point, 0), y = span_along(texture, image, point, 1);
  for (unsigned i = 0; i < 4; i++)
    footprint->texels[i] = texel_at(texture, image, x.at[corners[i][0]], y.at[corners[i][1]], 0);
}

static void set_border(CuemuFootprint *footprint, const Texture *texture, float weight) {
  memset(footprint->border, 0, sizeof footprint->border);
  for (unsigned i = 0; weight > 0 && i < texture->channels; i++) {
    float share = weight * texture->border[i];
    if (texture->gives_floats)
      memcpy(&footprint->border[i], &share, sizeof share);
    else
      footprint->border[i] = (uint32_t)rounded_down(share);
  }
}

int __cuemu_texture_footprint(CuemuFootprint *footprint, unsigned long long texture, unsigned fetch,
                              float x, float y, float z, int index, float level) {
  const Texture *found = texture_find(texture);
  if (!found) return false;
  footprint->count = 0;
  footprint->channels = found->channels;
  footprint->channel_bytes = found->channel_bytes;
  footprint->decoding = found->decoding;
  footprint->is_filtered = found->is_linear || found->blends_levels;
  Blend blend = {footprint, 1, fetch == CUEMU_FETCH_GATHER};
  Point point = point_of(found, x, y, z, index);
  if (fetch == CUEMU_FETCH_INDEX)
    add_texel(&blend, indexed_texel(found, index), WHOLE);
  else if (fetch == CUEMU_FETCH_GATHER)
    gather(footprint, found, &point);
  else
    sample(&blend, found, &point, level);
  set_border(footprint, found, blend.border_weight);
  return true;
}

const void *__cuemu_texel(unsigned long long texture, unsigned fetch, unsigned channels,
                          unsigned channel_bytes, float x, float y, float z, int index) {
  const Texture *found = texture_find(texture);
  if (!found || found->is_linear || found->level_count > 1 || found->channels != channels ||
      found->channel_bytes != channel_bytes || found->decoding > CUEMU_SIGN_EXTENDED)
    return NULL;
  if (fetch == CUEMU_FETCH_INDEX) return indexed_texel(found, index);
  Point point = point_of(found, x, y, z, index);
  return nearest_texel(found, found->levels, &point);
}

float __cuemu_mipmap_level(unsigned long long texture, float x, float y, float z) {
  const Texture *found = texture_find(texture);
  Point step = {{x, y, z}, 0};
  double length = 0;
  for (unsigned axis = 0; found && axis < found->axes; axis++)
    length = hypot(length, in_texels(found, found->levels, &step, axis));
  return (float)log2(length);
}

void *__cuemu_surface_address(unsigned long long surface, unsigned bytes, int x, int y, int slice,
                              int clamps) {
  const Texture *found = texture_find(surface);
  if (!found) return NULL;
  const Image *image = found->levels;
  AddressMode mode = clamps ? ADDRESS_CLAMP : ADDRESS_BORDER;
  int64_t last = (int64_t)image->size[0] * found->channels * found->channel_bytes - bytes;
  int64_t at = addressed(x, last + 1, mode);
  char *row = texel_at(found, image, 0, addressed(y, image->size[1], mode),
                       addressed(slice, image->size[2], mode));
  return row && last >= 0 && at >= 0 ? row + (at == x ? at : at / bytes * bytes) : NULL;
}
