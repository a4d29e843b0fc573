#include "compiler/driver/toolkit.h"
#include "compiler/compat/libraries.h"
#include "compiler/driver/dependencies.h"
#include "compiler/ir/ir.h"
#include "compiler/system.h"
#include <glob.h>
#include <stdio.h>

static bool holds(const char *folder, const char *name) {
  g_autofree char *path = g_build_filename(folder, name, NULL);
  depend_on_path(path);
  return g_file_test(path, G_FILE_TEST_EXISTS);
}

static GPtrArray *withdrawn;

void withdraw_toolkit_folders(GPtrArray *folders) {
  if (!withdrawn) withdrawn = g_ptr_array_new();
  for (guint i = 0; i < folders->len;) {
    const char *folder = folders->pdata[i];
    bool is_toolkit = holds(folder, "cuda_runtime_api.h") && holds(folder, "driver_types.h");
    if (is_toolkit || holds(folder, "cuda/std/version") || holds(folder, "cuda_fp16.hpp"))
      g_ptr_array_add(withdrawn, g_ptr_array_steal_index(folders, i));
    else
      i++;
  }
}

static void add_matches(GPtrArray *roots, const char *prefix, const char *pattern) {
  g_autofree char *whole = prefix ? g_strconcat(prefix, pattern, NULL) : NULL;
  glob_t found;
  if (whole) depend_on_path(whole);
  if (!whole || glob(whole, 0, NULL, &found) != 0) return;
  /* The newest version is likely to sort last. */
  for (size_t i = found.gl_pathc; i-- > 0;) g_ptr_array_add(roots, g_strdup(found.gl_pathv[i]));
  globfree(&found);
}

static GPtrArray *candidate_roots(void) {
  static const char *const variables[] = {"CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX"};
  GPtrArray *roots = g_ptr_array_new();
  const char *chosen = g_getenv(NVIDIA_HEADERS_VARIABLE);
  if (g_strcmp0(chosen, "none") == 0) return roots;
  if (chosen && *chosen) {
    for (char **root = g_strsplit(chosen, ":", -1); *root; root++) {
      if (!g_file_test(*root, G_FILE_TEST_IS_DIR))
        fail(NVIDIA_HEADERS_VARIABLE " takes folders or 'none', and '%s' is neither", *root);
      g_ptr_array_add(roots, *root);
    }
    return roots;
  }
  if (withdrawn) add_all(roots, withdrawn);
  for (size_t i = 0; i < G_N_ELEMENTS(variables); i++)
    if (g_getenv(variables[i])) add_words(roots, g_getenv(variables[i]), NULL);
  add_words(roots, "/usr/local/cuda", "/opt/cuda", NULL);
  add_matches(roots, "", "/usr/local/cuda-*");
  add_matches(roots, g_getenv("VIRTUAL_ENV"), "/lib/python3*/site-packages/nvidia/*");
  add_matches(roots, g_get_home_dir(), "/.local/lib/python3*/site-packages/nvidia/*");
  add_matches(roots, "", "/usr/local/lib/python3*/*-packages/nvidia/*");
  return roots;
}

static char *folder_with(const char *root, const char *header) {
  static const char *const places[] = {"",
                                       "cccl",
                                       "include",
                                       "include/cccl",
                                       "targets/x86_64-linux/include",
                                       "targets/x86_64-linux/include/cccl",
                                       "targets/sbsa-linux/include",
                                       "targets/sbsa-linux/include/cccl"};
  for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
    g_autofree char *folder = g_build_filename(root, places[i], NULL);
    if (holds(folder, header)) return g_canonicalize_filename(folder, NULL);
  }
  return NULL;
}

/* Each library comes from the first root that has it. The folders keep the order of their roots, so
 * that a project's own copy of one library is not shadowed by a toolkit that supplies the others.
 */
static GPtrArray *find_nvidia_folders(void) {
  GPtrArray *flags = g_ptr_array_new();
  g_autoptr(GPtrArray) roots = candidate_roots();
  g_autoptr(GHashTable) found = g_hash_table_new(NULL, NULL);
  EACH_ITEM(const char *, root, roots) {
    EACH_LIBRARY_RULE(rule, ROOT_OF_TOOLKIT_LIBRARY) {
      char *folder = g_hash_table_contains(found, rule) ? NULL : folder_with(root, rule->text);
      if (!folder) continue;
      g_hash_table_add(found, (void *)rule);
      /* The C++ library needs /usr/include to stay behind it. */
      if (strcmp(folder, "/usr/include") != 0 &&
          !g_ptr_array_find_with_equal_func(flags, folder, g_str_equal, NULL))
        add_words(flags, "-isystem", folder, NULL);
    }
  }
  return flags;
}

void add_nvidia_folders(GPtrArray *command) {
  static GPtrArray *flags;
  if (!flags) flags = find_nvidia_folders();
  add_all(command, flags);
}

void explain_what_is_missing(const char *messages) {
  static const struct {
    const char *pattern, *note;
  } notes[] = {
      {"requires -fgpu-rdc", "a kernel that launches kernels needs -rdc=true, as with nvcc"},
      {"warning: .?cuemu does not support ([^;\n]+);",
       "this file uses \\1, which cuemu does not support"},
      {"(?:unknown type name|undeclared identifier) '((?:cuda[A-Z]|cu[A-Z]|CU[a-z_])\\w*)",
       "if \\1 is part of CUDA, cuemu does not support it; see docs/compatibility.md"},
  };
  EACH_LIBRARY_RULE(rule, ERROR_NEEDS_NOTE) {
    if (rule_matches(rule, messages)) fprintf(stderr, "cuemu-nvcc: note: %s\n", rule->text);
  }
  for (size_t i = 0; i < G_N_ELEMENTS(notes); i++) {
    g_autoptr(GRegex) pattern = g_regex_new(notes[i].pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(pattern, messages, 0, &match)) continue;
    g_autofree char *note = g_match_info_expand_references(match, notes[i].note, NULL);
    fprintf(stderr, "cuemu-nvcc: note: %s\n", note);
  }
}
