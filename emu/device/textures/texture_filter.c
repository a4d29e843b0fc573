/* From texels to results, with the roundings that an H100 was measured to make. */
#include "cuemu/rounding.h"
#include "emu/device/textures/texture.h"
#include <math.h>
#include <string.h>

enum { ALPHA = 3, SPARE_BITS = 4, UNSIGNED_ONE = UINT16_MAX, SIGNED_ONE = INT16_MAX };

static inline uint32_t bits_of(float x) {
  uint32_t bits;
  memcpy(&bits, &x, sizeof bits);
  return bits;
}

static inline float float_of(uint32_t bits) {
  float x;
  memcpy(&x, &bits, sizeof x);
  return x;
}

static inline uint32_t stored(const Texture *texture, const char *texel, size_t channel) {
  bool is_signed = texture->reading == READ_SIGNED || texture->reading == READ_SIGNED_FRACTION;
  if (texture->channel_bytes == 4) {
    uint32_t word;
    memcpy(&word, texel + 4 * channel, sizeof word);
    return word;
  }
  uint16_t bits = (uint8_t)texel[channel], sign = is_signed ? 0x80 : 0;
  if (texture->channel_bytes == 2) {
    memcpy(&bits, texel + 2 * channel, sizeof bits);
    sign <<= 8;
  }
  return (uint32_t)(bits ^ sign) - sign;
}

/* A NaN keeps its bits. */
static inline float widened(uint32_t half) {
  uint32_t bits = (half & 0x8000) << 16 | (half & 0x7fff) << 13;
  bool is_finite = (half & 0x7c00) != 0x7c00;
  return is_finite ? float_of(bits) * 0x1p112F : float_of(bits | 0x7f800000);
}

/* The stored number that stands for 1. */
static inline int32_t unit_of(const Texture *texture) {
  return (1 << (8 * texture->channel_bytes - (texture->reading == READ_SIGNED_FRACTION))) - 1;
}

static inline float real_of(const Texture *texture, uint32_t bits, unsigned channel) {
  if (texture->reading == READ_HALF) return widened(bits);
  float real = (float)(int32_t)bits / (float)unit_of(texture);
  if (texture->reading != READ_SRGB || channel == ALPHA) return real < -1 ? -1 : real;
  return real <= 0.04045F ? real / 12.92F : powf((real + 0.055F) / 1.055F, 2.4F);
}

uint32_t texture_read(const Texture *texture, const char *texel, unsigned channel) {
  uint32_t bits = stored(texture, texel, channel);
  return texture->reading <= READ_FLOAT ? bits : bits_of(real_of(texture, bits, channel));
}

static int32_t as_fraction(const Texture *texture, float x) {
  float unit = (float)unit_of(texture),
        least = texture->reading == READ_SIGNED_FRACTION ? -unit : 0;
  return (int32_t)fminf(fmaxf(x * (unit + 1), least), unit);
}

void texture_set_border(Texture *texture, const float *colour) {
  for (size_t i = 0; i < texture->channels; i++) {
    uint32_t bits = bits_of(colour[i]);
    if (texture->reading == READ_HALF)
      bits = __cuemu_narrow(CUEMU_HALF, CUEMU_TO_ZERO, false, colour[i]);
    else if (texture->reading > READ_HALF)
      bits = as_fraction(texture, colour[i]);
    memcpy(texture->border + i * texture->channel_bytes, &bits, texture->channel_bytes);
  }
}

static inline double power_of_two(int exponent) {
  uint64_t bits = (uint64_t)(exponent + 1023) << 52;
  double power;
  memcpy(&power, &bits, sizeof power);
  return power;
}

/* A whole number of units of 2^last, unless it is no number. */
typedef struct {
  double units;
  int last;
} Partial;

/* Each texel is cut to four bits below the last place of the largest. */
static inline Partial sum_of_reals(const Texture *texture, const Quad *quad, unsigned channel) {
  bool is_half = texture->reading == READ_HALF;
  float values[4];
  int top = is_half ? -14 : -126;
  for (unsigned i = 0; i < quad->count; i++) {
    if (texture->reading == READ_FLOAT)
      memcpy(&values[i], quad->texels[i] + channel * sizeof(float), sizeof(float));
    else
      values[i] = real_of(texture, stored(texture, quad->texels[i], channel), channel);
    int exponent = (int)(bits_of(values[i]) >> 23 & 0xff) - 127;
    if (exponent > top && quad->weights[i]) top = exponent;
    if (exponent == -127 || (!quad->weights[i] && exponent < 128))
      values[i] = copysignf(0, values[i]);
  }
  Partial sum = {-0.0, top - (is_half ? 10 : 23) - SPARE_BITS};
  double scale = power_of_two(-sum.last);
  for (unsigned i = 0; i < quad->count; i++) {
    double units = values[i] * scale;
    sum.units +=
        isfinite(units) ? copysign((double)(int64_t)units, units) * quad->weights[i] : units;
  }
  return sum;
}

static inline double aligned(Partial sum, int last) {
  return floor(sum.units * power_of_two(sum.last - last));
}

static float blend_reals(const Texture *texture, const Quad *quads, unsigned count,
                         unsigned channel) {
  Partial total = sum_of_reals(texture, quads, channel);
  for (unsigned i = 1; i < count; i++) {
    Partial next = sum_of_reals(texture, &quads[i], channel);
    int last = next.last > total.last ? next.last : total.last;
    total = (Partial){aligned(total, last) + aligned(next, last), last};
  }
  double sum = total.units * power_of_two(total.last) / WHOLE_WEIGHT;
  sum *= 1 + 0x1p-45; /* ties go away from zero */
  if (fabs(sum) < 0x1p-126) sum = copysign(0, sum);
  if (texture->reading != READ_HALF) return isnan(sum) ? __builtin_nanf("0x3fffff") : (float)sum;
  return isnan(sum) ? __builtin_nanf("0x3fe000") : widened(__cuemu_double_to_half(sum));
}

/* The result is a fraction of 16 bits. */
static float blend_fractions(const Texture *texture, const Quad *quads, unsigned count,
                             unsigned channel) {
  int32_t sum = 0;
  for (const Quad *quad = quads; quad < quads + count; quad++)
    for (unsigned i = 0; i < quad->count; i++)
      sum += (int32_t)(stored(texture, quad->texels[i], channel) * quad->weights[i]);
  bool is_signed = texture->reading == READ_SIGNED_FRACTION;
  if (texture->channel_bytes == 2)
    sum = (sum + WHOLE_WEIGHT / 2) >> 8;
  else if (is_signed)
    sum += (sum + (sum >> 12) * 16 + 64) >> 7;
  else
    sum += (sum + WHOLE_WEIGHT / 2) >> 8;
  return sum < -SIGNED_ONE ? -1 : (float)sum / (float)(is_signed ? SIGNED_ONE : UNSIGNED_ONE);
}

uint32_t texture_blend(const Texture *texture, const Quad *quads, unsigned count,
                       unsigned channel) {
  bool is_fraction =
      texture->reading == READ_UNSIGNED_FRACTION || texture->reading == READ_SIGNED_FRACTION;
  return bits_of((is_fraction ? blend_fractions : blend_reals)(texture, quads, count, channel));
}
