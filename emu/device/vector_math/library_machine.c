/* Accesses to the machine's own memory, which the checks must not see. */
#include "cuemu/texture_unit.h"
#include "emu/device/vector_math/library.h"

float LIBRARY(__cuemu_peek)(const float *address) { return *address; }
void LIBRARY(__cuemu_poke)(float *address, float value) { *address = value; }

const void *LIBRARY(__cuemu_indexed_texel)(const CuemuPlainTexture *texture, uint32_t bytes,
                                           uint32_t index) {
  const char *texel = texture->base + (uint64_t)index * bytes;
  return index < texture->width ? texel : 0;
}

const void *LIBRARY(__cuemu_nearest_texel)(const CuemuPlainTexture *texture, uint32_t bytes,
                                           float x, float y) {
  float column = floorf(x), row = floorf(y);
  bool within = (column >= 0) & (column < (float)texture->width) & (row >= 0) &
                (row < (float)texture->height);
  bool is_centre = (x - column == 0.5F) & (y - row == 0.5F);
  const char *texel =
      texture->base + (int32_t)row * texture->pitch + (int64_t)(int32_t)column * bytes;
  return within & (is_centre | !texture->only_at_centres) ? texel : 0;
}
