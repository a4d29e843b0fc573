#include "compiler/ir/library_files.h"
#include "compiler/driver/system.h"
#include <string.h>

/* A library may be installed or copied anywhere, and users give their own folders the same names.
 * So a folder counts as a library's root only if it holds the landmark, a file of that library.
 * The pattern says which files below the root are the library's, since others may share it. */
static const struct {
  const char *landmark, *pattern;
} libraries[] = {
    {"cub/util_type.cuh", "cub/"},
    {"thrust/detail/config.h", "thrust/"},
    {"cuda/std/version", "cuda/(std/|experimental/|__|[^./]+$)|nv/(target$|detail/)"},
    {"curand_mrg32k3a.h", "curand[^/]*$"},
    {"bits/stl_algobase.h", ""},         /* libstdc++ */
    {"bits/c++config.h", ""},            /* its part for one processor */
    {"__algorithm/min.h", ""},           /* libc++ */
    {"__clang_cuda_builtin_vars.h", ""}, /* clang's own headers */
};

static bool is_in_library_at(const char *root, const char *rest) {
  for (size_t i = 0; i < G_N_ELEMENTS(libraries); i++) {
    g_autofree char *landmark = g_build_filename(root, libraries[i].landmark, NULL);
    if (g_file_test(landmark, G_FILE_TEST_IS_REGULAR) &&
        g_regex_match_simple(libraries[i].pattern, rest, G_REGEX_ANCHORED | G_REGEX_RAW, 0))
      return true;
  }
  return false;
}

bool is_library_file(const char *path) {
  g_autofree char *whole = g_canonicalize_filename(path, NULL), *own = support_path("include/");
  if (g_str_has_prefix(whole, own) || g_str_has_prefix(whole, "/usr/include/")) return true;
  for (char *slash = whole + strlen(whole); --slash > whole;) {
    g_autofree char *root = *slash == '/' ? g_strndup(whole, slash - whole) : NULL;
    if (root && is_in_library_at(root, slash + 1)) return true;
  }
  return false;
}
