/* Which texels a fetch reads, and with what weights. */
#include "emu/device/textures/texture.h"
#include "base/util.h"
#include "emu/execute/tasks/run.h"
#include "emu/memory/arena.h"
#include <math.h>
#include <string.h>

enum { CUBE_FACES = 6, CHUNK = 4096, OUTSIDE = -1 };

#define INLINED static inline __attribute__((always_inline))

static Texture **chunks[CHUNK];
static _Atomic uint64_t handle_count;

uint64_t texture_add(Texture *texture) {
  static SpinLock lock;
  const Image *image = texture->levels;
  if (!texture->is_normalised && texture->reading <= READ_FLOAT && image->size[2] == 1 &&
      texture->axes < 3)
    texture->plain = (CuemuPlainTexture){image->base, image->pitch, image->size[0], image->size[1],
                                         texture->is_linear};
  spin_lock(&lock);
  uint64_t at = handle_count;
  if (at == (uint64_t)CHUNK * CHUNK) emu_fail("a run can create only %d textures", CHUNK * CHUNK);
  if (at % CHUNK == 0) chunks[at / CHUNK] = (Texture **)emu_alloc(CHUNK * sizeof(Texture *));
  chunks[at / CHUNK][at % CHUNK] = texture;
  handle_count = at + 1;
  spin_unlock(&lock);
  return at + 1;
}

Texture *texture_find(uint64_t handle) {
  uint64_t at = handle - 1;
  return at < handle_count ? chunks[at / CHUNK][at % CHUNK] : NULL;
}

void texture_destroy(Texture *texture, const CuemuSite *site) {
  texture->destroyed_at = site;
  if (!emu_options.fast) device_frontier(&texture->users);
  texture->destroyed = true;
}

/* ---- Addressing ---- */

INLINED int64_t clamped(int64_t at, int64_t size) { return at < 0 ? 0 : at < size ? at : size - 1; }

INLINED int64_t addressed(int64_t at, int64_t size, AddressMode mode) {
  if ((uint64_t)at < (uint64_t)size) return at;
  if (mode == ADDRESS_BORDER) return OUTSIDE;
  if (mode == ADDRESS_CLAMP) return clamped(at, size);
  int64_t period = mode == ADDRESS_WRAP ? size : 2 * size, rest = (at % period + period) % period;
  return rest < size ? rest : period - 1 - rest;
}

/* NaN counts as 0. */
INLINED int64_t rounded_down(double x) {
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

INLINED Point point_of(const Texture *texture, float x, float y, float z, int layer) {
  Point point = {{x, y, z}, 0};
  if (layer && texture->axes < 3) {
    uint32_t layers = texture->levels->size[2] / (texture->is_cubemap ? CUBE_FACES : 1);
    point.slice = (int64_t)smaller((uint32_t)layer, layers - 1);
  }
  if (texture->is_cubemap) project_on_cube(&point);
  return point;
}

INLINED double in_texels(const Texture *texture, const Image *image, const Point *point,
                         unsigned axis) {
  if (!texture->is_normalised) return point->at[axis];
  /* The hardware keeps 21 to 23 bits of the fraction. */
  int32_t size = image->size[axis];
  int64_t kept = size <= 8192 ? ~3 : size <= 65536 ? ~1 : ~0;
  return (double)(rounded_down(point->at[axis] * 0x1p23) & kept) * 0x1p-23 * size;
}

INLINED char *texel_at(const Texture *texture, const Image *image, int64_t x, int64_t y,
                       int64_t z) {
  if ((x | y | z) < 0) return NULL;
  return image->base + (z * image->size[1] + y) * image->pitch +
         x * texture->channels * texture->channel_bytes;
}

INLINED int64_t nearest_along(const Texture *texture, const Image *image, const Point *point,
                              unsigned axis) {
  if (axis >= texture->axes) return axis == 2 ? point->slice : 0;
  return addressed(rounded_down(in_texels(texture, image, point, axis)), image->size[axis],
                   texture->modes[axis]);
}

INLINED const char *nearest_texel(const Texture *texture, const Image *image, const Point *point) {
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

INLINED Span span_along(const Texture *texture, const Image *image, const Point *point,
                        unsigned axis) {
  if (axis >= texture->axes) return (Span){{axis == 2 ? point->slice : 0, 0}, 0};
  int64_t fixed =
      rounded_down(in_texels(texture, image, point, axis) * WHOLE_WEIGHT + 0.5) - WHOLE_WEIGHT / 2;
  AddressMode mode = texture->modes[axis];
  int64_t size = image->size[axis], first = fixed >> 8;
  if (mode == ADDRESS_CLAMP && (first < 0 || first >= size - 1)) fixed = 0;
  return (Span){{addressed(first, size, mode), addressed(first + 1, size, mode)}, fixed & 0xff};
}

/* ---- Fetching ---- */

enum { MOST_QUADS = CUEMU_MOST_TEXELS / 4 };

typedef struct {
  const Texture *texture;
  CuemuFetched *fetched;
  unsigned count;
  Quad quads[MOST_QUADS];
} Footprint;

/* Where the machine can read the texel. Device code will report one that is in no allocation. */
INLINED const char *visit(const Footprint *footprint, const char *texel) {
  static const char nothing[sizeof footprint->texture->border];
  const Texture *texture = footprint->texture;
  if (!texel) return texture->border;
  if (emu_options.fast) return texel;
  footprint->fetched->texels[footprint->fetched->count++] = texel;
  const Region *region = arena_find_live(texel);
  uint64_t bytes = (uint64_t)texture->channels * texture->channel_bytes;
  return region && region_holds(region, texel, bytes) ? texel : nothing;
}

INLINED void add_texel(Footprint *footprint, const char *texel, unsigned weight) {
  Quad *quad = &footprint->quads[footprint->count - 1];
  quad->texels[quad->count] = visit(footprint, texel);
  quad->weights[quad->count++] = weight;
}

INLINED unsigned part_of(unsigned whole, unsigned weight) {
  return (whole * weight + WHOLE_WEIGHT / 2) / WHOLE_WEIGHT;
}

/* The hardware splits the weight along z, x and y in turn, and rounds each time. */
static void add_level(Footprint *footprint, const Image *image, const Point *point,
                      unsigned weight) {
  const Texture *texture = footprint->texture;
  if (!texture->is_linear) {
    footprint->quads[footprint->count++].count = 0;
    add_texel(footprint, nearest_texel(texture, image, point), weight);
    return;
  }
  Span x = span_along(texture, image, point, 0), y = span_along(texture, image, point, 1),
       z = span_along(texture, image, point, 2);
  for (unsigned back = 0; back <= (z.weight != 0); back++) {
    unsigned slice = back ? part_of(weight, z.weight) : weight - part_of(weight, z.weight);
    unsigned right = part_of(slice, x.weight), left = slice - right;
    unsigned top_left = part_of(left, WHOLE_WEIGHT - y.weight),
             bottom_right = part_of(right, y.weight);
    unsigned weights[2][2] = {{top_left, right - bottom_right}, {left - top_left, bottom_right}};
    footprint->quads[footprint->count++].count = 0;
    for (unsigned row = 0; row <= (y.weight != 0); row++)
      for (unsigned column = 0; column <= (x.weight != 0); column++)
        add_texel(footprint, texel_at(texture, image, x.at[column], y.at[row], z.at[back]),
                  weights[row][column]);
  }
}

static int64_t in_256ths(float level) { return rounded_down((double)level * WHOLE_WEIGHT); }

static int64_t chosen_level(const Texture *texture, float level) {
  if (texture->level_count == 1) return 0;
  int64_t fixed = in_256ths(level) + in_256ths(texture->level_bias);
  if (fixed < in_256ths(texture->least_level)) fixed = in_256ths(texture->least_level);
  if (fixed > in_256ths(texture->most_level)) fixed = in_256ths(texture->most_level);
  fixed = clamped(fixed, (texture->level_count - 1) * WHOLE_WEIGHT + 1);
  return texture->blends_levels ? fixed : (fixed + WHOLE_WEIGHT / 2) / WHOLE_WEIGHT * WHOLE_WEIGHT;
}

static void read_texel(const Footprint *footprint, const char *texel) {
  texel = visit(footprint, texel);
  for (unsigned i = 0; i < footprint->texture->channels; i++)
    footprint->fetched->results[i] = texture_read(footprint->texture, texel, i);
}

static void sample(Footprint *footprint, const Point *point, float level) {
  const Texture *texture = footprint->texture;
  int64_t fixed = chosen_level(texture, level);
  const Image *image = &texture->levels[fixed / WHOLE_WEIGHT];
  if (!texture->is_linear && !texture->blends_levels) {
    read_texel(footprint, nearest_texel(texture, image, point));
    return;
  }
  add_level(footprint, image, point, WHOLE_WEIGHT - fixed % WHOLE_WEIGHT);
  if (fixed % WHOLE_WEIGHT) add_level(footprint, image + 1, point, fixed % WHOLE_WEIGHT);
  for (unsigned i = 0; i < texture->channels; i++)
    footprint->fetched->results[i] = texture_blend(texture, footprint->quads, footprint->count, i);
}

static void gather(const Footprint *footprint, const Point *point, size_t channel) {
  static const unsigned corners[4][2] = {{0, 1}, {1, 1}, {1, 0}, {0, 0}};
  const Texture *texture = footprint->texture;
  const Image *image = texture->levels;
  CuemuFetched *fetched = footprint->fetched;
  Span x = span_along(texture, image, point, 0), y = span_along(texture, image, point, 1);
  for (unsigned i = 0; i < 4 && channel < texture->channels; i++) {
    const char *texel = texel_at(texture, image, x.at[corners[i][0]], y.at[corners[i][1]], 0);
    fetched->results[i] = texture_read(texture, visit(footprint, texel), channel);
    fetched->texels[i] = texel ? texel + channel * texture->channel_bytes : NULL;
    fetched->count = emu_options.fast ? 0 : i + 1;
  }
}

void __cuemu_texture_fetch(CuemuFetched *fetched, unsigned long long texture, unsigned fetch,
                           float x, float y, float z, int index, float level) {
  const Texture *found = texture_find(texture);
  memset(fetched, 0, offsetof(CuemuFetched, texels));
  if (!found || found->destroyed) texture_check_use(found, "read");
  if (!found) return;
  fetched->channels = found->channels;
  fetched->channel_bytes = found->channel_bytes;
  Footprint footprint; /* clearing its quads would take longer than most fetches */
  footprint.texture = found, footprint.fetched = fetched, footprint.count = 0;
  Point point = point_of(found, x, y, z, index);
  if (fetch == CUEMU_FETCH_INDEX)
    read_texel(&footprint, indexed_texel(found, index));
  else if (fetch == CUEMU_FETCH_SAMPLE)
    sample(&footprint, &point, level);
  else
    gather(&footprint, &point, fetch - CUEMU_FETCH_GATHER);
}

const CuemuPlainTexture *__cuemu_plain_texture(unsigned long long texture, unsigned channels,
                                               unsigned channel_bytes) {
  static const CuemuPlainTexture none;
  const Texture *found = texture_find(texture);
  bool fits = found && !found->destroyed && found->channels == channels &&
              found->channel_bytes == channel_bytes;
  return fits ? &found->plain : &none;
}

/* The hardware's estimate of a length. */
static float rough_length(float x, float y, float z) {
  float longest = fmaxf(fabsf(x), fmaxf(fabsf(y), fabsf(z)));
  return longest + (fabsf(x) + fabsf(y) + fabsf(z) - longest) * 11 / 32;
}

float __cuemu_mipmap_level(unsigned long long texture, float x, float y, float z, float other_x,
                           float other_y, float other_z) {
  const Texture *found = texture_find(texture);
  if (!found || found->level_count == 1) return 0;
  if (found->is_anisotropic) emu_fail("anisotropic filtering (maxAnisotropy) is not supported");
  if (found->is_cubemap) emu_fail("gradients on a mipmapped cubemap are not supported");
  /* The two steps, and the diagonals. */
  static const float mixes[][2] = {{1, 0}, {0, 1}, {0.6875F, 0.6875F}, {0.6875F, -0.6875F}};
  const int32_t *size = found->levels->size;
  float longest = 0;
  for (size_t i = 0; i < COUNT_OF(mixes); i++) {
    float a = mixes[i][0], b = mixes[i][1];
    longest = fmaxf(longest, rough_length((a * x + b * other_x) * (float)size[0],
                                          (a * y + b * other_y) * (float)size[1],
                                          (a * z + b * other_z) * (float)size[2]));
  }
  return log2f(longest);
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
