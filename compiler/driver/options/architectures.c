#include "compiler/driver/options/architectures.h"
#include "compiler/compat/refusals.h"
#include "compiler/system.h"
#include <stdio.h>
#include <stdlib.h>

enum { EMULATED = 90, LIMIT = 1000 };

static const unsigned in_nvcc[] = {75, 80, 86, 87, 88, 89, 90, 100, 103, 110, 120, 121};

typedef struct {
  bool has[LIMIT];
  bool has_90a;
} Architectures;

static void add_named(Architectures *set, const char *name) {
  if (!g_regex_match_simple("^(sm|compute|lto)_[1-9]\\d\\d?[af]?$", name, G_REGEX_RAW, 0))
    fail("'%s' is not a GPU architecture such as sm_90", name);
  set->has[strtoul(strchr(name, '_') + 1, NULL, 10)] = true;
  set->has_90a |= g_str_has_suffix(name, "_90a");
}

static void add_arch_value(Architectures *set, const char *value) {
  bool wants_minor = strcmp(value, "all") == 0;
  if (wants_minor || strcmp(value, "all-major") == 0) {
    for (size_t i = 0; i < G_N_ELEMENTS(in_nvcc); i++)
      set->has[in_nvcc[i]] |= wants_minor || i == 0 || in_nvcc[i] % 10 == 0;
  } else if (strcmp(value, "native") == 0) {
    set->has[EMULATED] = true;
  } else {
    add_named(set, value);
  }
}

/* The source is compiled for the part "arch=", wherever it stands. "code=" only says what nvcc
 * would make of the result. */
static void add_gencode_value(Architectures *set, const char *value) {
  g_auto(GStrv) parts = g_strsplit_set(value, ",\"'\\ ", -1);
  for (char **part = parts; *part; part++) {
    if (!g_str_has_prefix(*part, "arch=")) continue;
    const char *name = *part + strlen("arch=");
    while (!*name && part[1]) name = *++part; /* It is in quotes. */
    add_named(set, name);
    return;
  }
  fail("-gencode takes a value such as arch=compute_90,code=sm_90, not '%s'", value);
}

/* The newest that the emulated device can run, or else the oldest. 0 if the set is empty. */
static unsigned best_of(const Architectures *set) {
  unsigned best = 0;
  for (unsigned number = 1; number < LIMIT; number++)
    if (set->has[number] && (!best || number <= EMULATED)) best = number;
  return best;
}

static unsigned oldest_of(const Architectures *set) {
  for (unsigned number = 1; number < LIMIT; number++)
    if (set->has[number]) return number;
  return 0;
}

static char *macro_value(const Architectures *set) {
  GString *list = g_string_new("");
  for (unsigned number = 1; number < LIMIT; number++)
    if (set->has[number]) g_string_append_printf(list, "%s%u0", list->len ? "," : "", number);
  return g_string_free(list, false);
}

void choose_architecture(Invocation *invocation) {
  Architectures set = {0};
  if (invocation->arch_value) add_arch_value(&set, invocation->arch_value);
  EACH_ITEM(const char *, value, invocation->gencode_values) add_gencode_value(&set, value);
  unsigned oldest = invocation->oldest_architecture = oldest_of(&set);
  if (!oldest) set.has[EMULATED] = true;
  invocation->architecture = invocation->device.architecture = best_of(&set);
  invocation->architecture_list = macro_value(&set);
  invocation->has_specific_features = set.has_90a;
  if (oldest && oldest < in_nvcc[0] &&
      (!invocation->no_target_warnings || invocation->refusals_are_errors))
    warn_refused((Place){0}, "sm_%u works here, but current nvcc refuses anything before sm_%u",
                 oldest, in_nvcc[0]);
}

void print_architectures(const char *prefix) {
  for (size_t i = 0; i < G_N_ELEMENTS(in_nvcc); i++) printf("%s%u\n", prefix, in_nvcc[i]);
}
