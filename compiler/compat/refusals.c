#include "compiler/compat/refusals.h"
#include <glib.h>
#include <stdio.h>
#include <stdlib.h>

static bool are_hidden, are_errors;
static GHashTable *shown;

void refusals_configure(bool no_warnings, bool as_errors) {
  are_hidden = no_warnings;
  are_errors = as_errors;
}

bool refusals_wanted(void) { return are_errors || !are_hidden; }

static void print_place(Place place) {
  if (!place.file)
    fputs("cuemu-nvcc", stderr);
  else if (!place.column)
    fprintf(stderr, "%s:%u", place.file, place.line);
  else
    fprintf(stderr, "%s:%u:%u", place.file, place.line, place.column);
}

void warn_refused(Place place, const char *format, ...) {
  if (!refusals_wanted()) return;
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *message = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  if (!shown) shown = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  char *key = g_strdup_printf("%s:%u:%s", place.file ? place.file : "", place.line, message);
  if (!g_hash_table_add(shown, key)) return;
  print_place(place);
  fprintf(stderr, ": %s: %s [" REFUSAL_NAME "]\n", are_errors ? "error" : "warning", message);
}

void exit_if_refused(void) {
  if (are_errors && shown) exit(EXIT_CUEMU_FAILURE);
}
