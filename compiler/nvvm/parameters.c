/* Numba passes an array as the members of a struct, and numbers them. "a.4" is the address of `a`,
 * "a.5.1" is `a.shape[1]`, and "pair.0.4" is the address of `pair[0]`. */
#include "compiler/nvvm/nvvm.h"

#define ADDRESS_SUFFIX ".4"

/* NULL for a member that a program cannot use. */
static char *member_name(const char *array, const char *number) {
  if (strcmp(number, ADDRESS_SUFFIX) == 0) return g_strdup(array);
  if (strcmp(number, ".2") == 0) return g_strconcat(array, ".size", NULL);
  if (g_str_has_prefix(number, ".5.")) return g_strdup_printf("%s.shape[%s]", array, number + 3);
  return NULL;
}

static char *array_name(const char *prefix) {
  g_auto(GStrv) parts = g_strsplit(prefix, ".", -1);
  GString *name = g_string_new(parts[0]);
  for (char **part = parts + 1; *part; part++) g_string_append_printf(name, "[%s]", *part);
  return g_string_free(name, false);
}

static void name_members(Value function, const char *prefix) {
  g_autofree char *array = array_name(prefix);
  for (unsigned i = 0; i < LLVMCountParams(function); i++) {
    Value parameter = LLVMGetParam(function, i);
    const char *old = name_of(parameter);
    if (!g_str_has_prefix(old, prefix) || old[strlen(prefix)] != '.') continue;
    g_autofree char *name = member_name(array, old + strlen(prefix));
    set_name(parameter, name ? name : "");
  }
}

void nvvm_name_parameters(Value function) {
  for (unsigned i = 0; i < LLVMCountParams(function); i++) {
    const char *name = name_of(LLVMGetParam(function, i));
    if (!is_pointer(LLVMGetParam(function, i)) || *name == '.' ||
        !g_str_has_suffix(name, ADDRESS_SUFFIX))
      continue;
    g_autofree char *prefix = g_strndup(name, strlen(name) - strlen(ADDRESS_SUFFIX));
    name_members(function, prefix);
  }
}
