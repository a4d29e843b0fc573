#include "base/options.h"
#include <glib.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
  g_autofree char *text = g_strndup((const char *)bytes, size);
  Options options = DEFAULT_OPTIONS;
  g_autofree char *error = options_parse(&options, text);
  g_assert(error || (options.jobs <= MAX_JOBS && options.schedule <= SCHEDULE_DEVICEEMU));
#define SWITCH_OPTION(...)
#define CHOICE_OPTION(...)
#define NUMBER_OPTION(...)
#define KINDS_OPTION(...)
#define TEXT_OPTION(field, ...) free(options.field);
#include "base/options/all.def"
  return 0;
}
