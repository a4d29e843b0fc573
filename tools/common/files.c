#include "tools/common/files.h"
#include "base/formats/report_format.h"
#include "tools/common/tool.h"
#include <errno.h>
#include <ftw.h>
#include <string.h>

static int compare_names(const void *a, const void *b) {
  return strcmp(*(char *const *)a, *(char *const *)b);
}

GPtrArray *folder_names(const char *folder) {
  g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
  if (!entries) return NULL;
  GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
  for (const char *name; (name = g_dir_read_name(entries));)
    if (*name != '.') g_ptr_array_add(names, g_strdup(name));
  g_ptr_array_sort(names, compare_names);
  return names;
}

void folder_make(const char *folder) {
  if (g_mkdir_with_parents(folder, 0777) != 0)
    fail("cannot make the folder '%s': %s", folder, g_strerror(errno));
}

char *folder_make_temporary(void) {
  GError *error = NULL;
  char *folder = g_dir_make_tmp("cuemu-XXXXXX", &error);
  if (!folder) fail("cannot make a temporary folder: %s", error->message);
  return folder;
}

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *status,
                        G_GNUC_UNUSED int kind, G_GNUC_UNUSED struct FTW *place) {
  remove(path);
  return 0;
}

void folder_remove(const char *path) {
  nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

void file_save(const char *path, const char *text) {
  GError *error = NULL;
  if (!g_file_set_contents(path, text, -1, &error)) fail("%s", error->message);
}

void file_save_json(const char *path, const json_t *json) {
  if (!report_save(json, path)) fail("cannot write '%s': %s", path, g_strerror(errno));
}
