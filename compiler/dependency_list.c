#include "compiler/dependency_list.h"
#include <string.h>

GHashTable *dependency_list(void) {
  static GHashTable *paths;
  if (!paths) paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  return paths;
}

void depend_on_path(const char *path) { g_hash_table_add(dependency_list(), g_strdup(path)); }

/* If a folder on the way is missing, only that folder is listed. No file can appear in it before it
 * does, and the list stays short. */
void depend_on_place(const char *folder, const char *name) {
  g_autofree char *path = g_build_filename(g_path_is_absolute(name) ? "" : folder, name, NULL);
  for (char *slash = path + strlen(path) - strlen(name); (slash = strchr(slash + 1, '/'));) {
    *slash = '\0';
    if (!g_file_test(path, G_FILE_TEST_IS_DIR)) break;
    *slash = '/';
  }
  depend_on_path(path);
}

void depend_on_program(const char *name) {
  g_auto(GStrv) folders = g_strsplit(g_getenv("PATH") ? g_getenv("PATH") : "", ":", -1);
  if (strchr(name, '/')) depend_on_path(name);
  for (char **folder = folders; *folder && !strchr(name, '/'); folder++)
    depend_on_place(*folder, name);
}
