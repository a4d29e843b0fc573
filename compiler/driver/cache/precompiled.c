#include "compiler/driver/cache/precompiled.h"
#include "base/cache/cache_folder.h"
#include "base/cache/fingerprint.h"
#include "compiler/ir/ir.h"
#include "compiler/system.h"
#include <glib/gstdio.h>
#include <utime.h>

enum { MAX_FILES = 200 };

/* Each kind has a folder of its own, so that a few large files do not displace all the others. */
typedef struct {
  const char *name;
  uint64_t max_bytes;
} Store;
static const Store plain_store = {"preludes", 200 << 20}, costly_store = {"headers", 2000 << 20};

static char *prelude_folder(const Store *store) {
  g_autofree char *trouble = NULL, *cache = cache_folder(&trouble);
  char *folder = cache ? g_build_filename(cache, store->name, NULL) : NULL;
  if (folder && g_mkdir_with_parents(folder, 0700) != 0) g_clear_pointer(&folder, g_free);
  return folder;
}

/* A new header in one of the variable's folders can shadow one of the system's. */
static void add_search_path(Fingerprint *fingerprint, const char *variable) {
  g_auto(GStrv) folders = g_strsplit(g_getenv(variable) ? g_getenv(variable) : "", ":", -1);
  fingerprint_add_text(fingerprint, variable);
  for (char **folder = folders; *folder; folder++)
    fingerprint_add_listing(fingerprint, **folder ? *folder : ".");
}

/* clang itself notices a change in the system's headers. */
static char *path_for(const char *folder, const GPtrArray *command) {
  Fingerprint *fingerprint = fingerprint_new();
  g_autofree char *headers = support_path("include");
  fingerprint_add_tree(fingerprint, headers);
  fingerprint_add_file(fingerprint, command->pdata[0]);
  EACH_ITEM(const char *, word, command) fingerprint_add_text(fingerprint, word);
  add_search_path(fingerprint, "CPATH");
  add_search_path(fingerprint, "CPLUS_INCLUDE_PATH");
  g_autofree char *stem = fingerprint_finish(fingerprint, folder);
  return g_strconcat(stem, ".pch", NULL);
}

/* Removes the file that was used longest ago, if the folder is over its limits. */
static bool remove_oldest(const char *path, uint64_t max_bytes) {
  g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
  g_autofree char *oldest = NULL;
  time_t oldest_use = 0;
  uint64_t bytes = 0, count = 0;
  for (const char *name; folder && (name = g_dir_read_name(folder));) {
    g_autofree char *file = g_build_filename(path, name, NULL);
    GStatBuf status;
    if (g_lstat(file, &status) != 0) continue;
    bytes += status.st_size;
    if (count++ && status.st_mtime >= oldest_use) continue;
    oldest_use = status.st_mtime;
    g_free(oldest);
    oldest = g_steal_pointer(&file);
  }
  return (bytes > max_bytes || count > MAX_FILES) && g_unlink(oldest) == 0;
}

/* clang renames the file into place, so concurrent builds need no lock. */
static GPid start_precompiling(const GPtrArray *flags, const char *path) {
  g_autoptr(GPtrArray) command = g_ptr_array_copy((GPtrArray *)flags, NULL, NULL);
  g_autofree char *errors = temporary_path("errors");
  add_words(command, "-Xclang", "-emit-pch", "-Xclang", "-fpch-instantiate-templates", "-o", path,
            "/dev/null", NULL);
  return start_command(command, errors);
}

Prelude prelude_request(const GPtrArray *command, bool is_costly) {
  const Store *store = is_costly ? &costly_store : &plain_store;
  g_autofree char *folder = prelude_folder(store);
  if (!folder) return (Prelude){0};
  g_autofree char *path = path_for(folder, command);
  GStatBuf status;
  bool seen = g_stat(path, &status) == 0;
  if (seen && status.st_size) return g_utime(path, NULL), (Prelude){g_steal_pointer(&path), 0};
  while (remove_oldest(folder, store->max_bytes)) {
  }
  /* Precompiling pays off only from the second use on, so the first use just leaves an empty
   * file. Beside a costly header, the writing takes little time. */
  if (!seen && !is_costly) {
    g_file_set_contents_full(path, "", 0, G_FILE_SET_CONTENTS_NONE, 0600, NULL);
    return (Prelude){0};
  }
  GPid maker = start_precompiling(command, path);
  return (Prelude){g_steal_pointer(&path), maker};
}

char *prelude_await(Prelude prelude) {
  if (prelude.maker && finish_command(prelude.maker) != 0) g_clear_pointer(&prelude.path, g_free);
  return prelude.path;
}
