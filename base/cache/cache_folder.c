#include "base/cache/cache_folder.h"
#include <errno.h>
#include <glib/gstdio.h>
#include <stdbool.h>
#include <unistd.h>

/* Programs are run from the cache, so no other user may be able to put one there. Among the
 * temporary files, another user could also have made a link under the cache's name. */
static char *trouble_with(const char *folder, bool may_be_link) {
  GStatBuf status;
  bool exists = g_mkdir_with_parents(folder, 0700) == 0 &&
                (may_be_link ? g_stat(folder, &status) : g_lstat(folder, &status)) == 0;
  if (exists && (status.st_uid != geteuid() || status.st_mode & S_IWOTH))
    return g_strdup_printf("the cache '%s' is open to other users", folder);
  if (exists && g_access(folder, W_OK) == 0) return NULL;
  return g_strdup_printf("cannot write the cache '%s': %s", folder, g_strerror(errno));
}

static char *usable(char *folder, bool may_be_link, char **trouble) {
  *trouble = trouble_with(folder, may_be_link);
  if (*trouble) g_clear_pointer(&folder, g_free);
  return folder;
}

/* A missing home folder is not created, even where the user is root and could do so. */
static char *folder_in_home(void) {
  const char *caches = g_get_user_cache_dir();
  g_autofree char *home = g_path_get_dirname(caches), *trouble = NULL;
  if (!g_path_is_absolute(caches) || !g_file_test(home, G_FILE_TEST_IS_DIR)) return NULL;
  return usable(g_build_filename(caches, "cuemu", NULL), true, &trouble);
}

char *cache_folder(char **trouble) {
  const char *chosen = g_getenv("CUEMU_CACHE");
  if (chosen && *chosen) return usable(g_canonicalize_filename(chosen, NULL), true, trouble);
  char *folder = folder_in_home();
  if (folder) return folder;
  g_autofree char *temporary = g_canonicalize_filename(g_get_tmp_dir(), NULL);
  return usable(g_strdup_printf("%s/cuemu-cache-%u", temporary, geteuid()), false, trouble);
}
