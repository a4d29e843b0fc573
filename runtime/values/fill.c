/* The values that a buffer of --launch starts with. */
#include "runtime/values/values.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Below this, exp() of a value and the square of a half stay finite. */
enum { REAL_LIMIT = 16 };

static size_t total_scalars(const Values *values) { return values->length * values->scalars.count; }

static const Scalar *scalar_at(const Values *values, size_t index) {
  return &values->scalars.items[index % values->scalars.count];
}

static void store(Values *values, size_t index, long double value) {
  unsigned char *element = values->start + index / values->scalars.count * values->element_bytes;
  scalar_store(scalar_at(values, index), element, value);
}

/* Keeps a narrow integer from turning negative. */
static uint64_t wrapped(const Scalar *scalar, uint64_t number) {
  if (scalar->kind == CUEMU_SCALAR_BOOL) return number % 2;
  if (is_real(scalar) || scalar->bytes >= sizeof number) return number;
  return number % (1ULL << (8 * scalar->bytes - (scalar->kind == CUEMU_SCALAR_SIGNED)));
}

/* The numbers from 0 to below the count, shuffled. They are valid indices into a buffer of the same
 * length, and they are not sorted. Reals are divided by a power of two, which keeps their sums
 * exact for as long as can be, so that the order of atomic additions seldom shows. */
static void fill_distinct(Values *values, uint64_t state) {
  size_t count = total_scalars(values), *order = emu_alloc((count + 1) * sizeof *order),
         divisor = 1;
  for (size_t i = 0; i < count; i++) {
    size_t other = random_next(&state) % (i + 1);
    order[i] = order[other];
    order[other] = i;
  }
  while (count > REAL_LIMIT * divisor) divisor *= 2;
  for (size_t i = 0; i < count; i++) {
    const Scalar *scalar = scalar_at(values, i);
    store(values, i, (long double)wrapped(scalar, order[i]) / (is_real(scalar) ? divisor : 1));
  }
  free(order);
}

static void fill_random(Values *values, long double low, long double high, uint64_t state) {
  if (!(low <= high))
    emu_fail("in --launch, the fill of '%s' needs random(LOW, HIGH) with LOW <= HIGH",
             values->label);
  for (size_t i = 0; i < total_scalars(values); i++) {
    long double fraction = (random_next(&state) >> 11) * 0x1p-53L;
    store(values, i,
          is_real(scalar_at(values, i))
              ? low + fraction * (high - low)
              : ceill(low) + floorl(fraction * (floorl(high) - ceill(low) + 1)));
  }
}

static void fill_list(Values *values, const struct CuemuFill *fill) {
  size_t bytes = fill->element_count * values->element_bytes;
  if ((size_t)fill->element_count > values->length)
    emu_fail("in --launch, '%s' has %zu elements, and its list has %lld", values->label,
             values->length, fill->element_count);
  for (size_t i = 0; i < (fill->kind == CUEMU_FILL_REPEATED ? values->length : 1); i++)
    memcpy(values->start + i * bytes, fill->elements, bytes);
}

static void refuse_pointers(const Values *values) {
  for (size_t i = 0; i < values->scalars.count; i++) {
    const Scalar *scalar = &values->scalars.items[i];
    if (scalar->kind != CUEMU_SCALAR_POINTER) continue;
    emu_fail("in --launch, cuemu cannot make up the %s%s%s of '%s'; add '= zero', or a list that "
             "has buffers for them, as in '= {%s}'",
             scalar->member ? "pointers '" : "pointers", scalar->member ? scalar->member : "",
             scalar->member ? "'" : "", values->label,
             scalar->member ? "{4, float[4]}" : "float[4], float[4]");
  }
}

const void *cuemu_values_fill(Values *values, const struct CuemuFill *fill) {
  static uint64_t buffers;
  uint64_t own_state = mix_bits(++buffers) ^ UINT64_MAX;
  if (fill->kind == CUEMU_FILL_UNINIT) return NULL;
  values->start = emu_alloc(values->length * values->element_bytes);
  bool is_zero = fill->kind == CUEMU_FILL_ZERO ||
                 (fill->kind == CUEMU_FILL_RAMP && fill->first == 0 && fill->second == 0);
  if (fill->elements) fill_list(values, fill);
  if (fill->elements || is_zero) return values->start;
  refuse_pointers(values);
  if (fill->kind == CUEMU_FILL_DISTINCT) fill_distinct(values, own_state);
  if (fill->kind == CUEMU_FILL_RANDOM)
    fill_random(values, fill->first, fill->second,
                fill->seed < 0 ? own_state : (uint64_t)fill->seed);
  for (size_t i = 0; fill->kind == CUEMU_FILL_RAMP && i < total_scalars(values); i++)
    store(values, i, fill->first + i * fill->second);
  return values->start;
}
