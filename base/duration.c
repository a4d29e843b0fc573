#include "base/duration.h"
#include "base/util.h"
#include <stdio.h>

Duration duration_of(double seconds) {
  static const struct {
    const char *name;
    double seconds;
  } units[] = {{"years", 365 * 86400}, {"days", 86400}, {"h", 3600}, {"min", 60}, {"s", 1}};
  size_t at = 0;
  while (at + 1 < COUNT_OF(units) && seconds < 2 * units[at].seconds) at++;
  Duration duration;
  snprintf(duration.text, sizeof duration.text, "%.0f %s", seconds / units[at].seconds,
           units[at].name);
  return duration;
}
