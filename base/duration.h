/* duration.h: a length of time, as people say it. */
#ifndef CUEMU_DURATION_H
#define CUEMU_DURATION_H

typedef struct {
  char text[40];
} Duration;

/* Rounded to a whole number of the largest unit that fits twice, such as "3 min". */
Duration duration_of(double seconds);

#endif
