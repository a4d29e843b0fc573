#include "emu/report/selection.h"
#include "base/formats/report_format.h"
#include "base/run_options.h"
#include "base/util.h"
#include "emu/report/finding.h"
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

/* Guarded by the findings' lock. */
static json_t *selection;

/* A comma in "add(int*, int)" or "tile<4, 8>" does not end the pattern. */
static size_t pattern_length(const char *patterns) {
  size_t length = 0;
  for (int depth = 0; patterns[length] && (depth > 0 || patterns[length] != ','); length++)
    depth += (strchr("<(", patterns[length]) != NULL) - (strchr(">)", patterns[length]) != NULL);
  return length;
}

static json_t *list(const char *key) { return json_object_get(selection, key); }

static void read_patterns(void) {
  if (selection) return;
  selection = json_pack("{s[] s[] s[] s[]}", "patterns", "matched", "checked", "skipped");
  for (const char *at = emu_options.kernels; *(at += strspn(at, ", ")); at += pattern_length(at)) {
    char *pattern = emu_format("%.*s", (int)pattern_length(at), at);
    report_add_name(list("patterns"), pattern);
    free(pattern);
  }
  if (!json_array_size(list("patterns"))) report_add_name(list("patterns"), emu_options.kernels);
}

/* A pattern may match the whole signature, or the name without template and function arguments. */
static bool matches(const char *pattern, const char *name) {
  char *bare = emu_format("%.*s", (int)strcspn(name + 1, "<(") + 1, name);
  bool found =
      fnmatch(pattern, name, FNM_NOESCAPE) == 0 || fnmatch(pattern, bare, FNM_NOESCAPE) == 0;
  free(bare);
  return found;
}

bool selection_includes(const char *name) {
  if (!emu_options.kernels) return !emu_options.fast;
  bool is_included = false;
  findings_lock();
  read_patterns();
  for (size_t i = 0; i < json_array_size(list("patterns")); i++) {
    const char *pattern = json_string_value(json_array_get(list("patterns"), i));
    if (!matches(pattern, name)) continue;
    report_add_name(list("matched"), pattern);
    is_included = !emu_options.fast;
  }
  report_add_name(list(is_included ? "checked" : "skipped"), name);
  findings_unlock();
  return is_included;
}

json_t *selection_json(void) {
  findings_lock();
  read_patterns();
  json_t *copy = json_deep_copy(selection);
  findings_unlock();
  return copy;
}
