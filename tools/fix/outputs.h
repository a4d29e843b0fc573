/* outputs.h: whether two runs printed the same.
 *
 * The order of lines does not count, since threads print in the order of the schedule. Fractions
 * may differ by rounding, since atomics add in that order too. */
#ifndef CUEMU_FIX_OUTPUTS_H
#define CUEMU_FIX_OUTPUTS_H
#include <glib.h>
#include <stdbool.h>

/* The numbers that vary although the schedule is the same, such as timings. */
typedef GHashTable Noise;

Noise *noise_new(void);
/* Takes two outputs of one schedule. */
void noise_learn(Noise *noise, const char *one, const char *other);
/* A line that only one of them has, or NULL if they agree. */
char *outputs_difference(Noise *noise, const char *one, const char *other);

#endif
