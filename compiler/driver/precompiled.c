#include "compiler/driver/precompiled.h"
#include "compiler/driver/system.h"
#include "compiler/ir/ir.h"
#include <glib/gstdio.h>
#include <unistd.h>
#include <utime.h>

enum { MAX_BYTES = 200 << 20, MAX_FILES = 200 };

/* NULL unless it is ours alone. */
static char *cache_folder(void) {
  const char *chosen = g_getenv("CUEMU_CACHE");
  char *folder = chosen && *chosen
                     ? g_build_filename(chosen, "preludes", NULL)
                     : g_build_filename(g_get_user_cache_dir(), "cuemu", "preludes", NULL);
  GStatBuf status;
  if (g_mkdir_with_parents(folder, 0700) != 0 || g_lstat(folder, &status) != 0 ||
      status.st_uid != geteuid() || status.st_mode & (S_IWGRP | S_IWOTH))
    g_clear_pointer(&folder, g_free);
  return folder;
}

static void add_text(GChecksum *sum, const char *text) {
  g_checksum_update(sum, (const guchar *)text, (gssize)strlen(text) + 1);
}

/* Of a file, or of all that is in a folder. */
static void add_identity(GChecksum *sum, const char *path) {
  GStatBuf status = {0};
  g_stat(path, &status);
  uint64_t facts[] = {status.st_ino, status.st_size, status.st_ctim.tv_sec, status.st_ctim.tv_nsec};
  g_checksum_update(sum, (const guchar *)facts, sizeof facts);
  g_autoptr(GDir) folder = S_ISDIR(status.st_mode) ? g_dir_open(path, 0, NULL) : NULL;
  for (const char *name; folder && (name = g_dir_read_name(folder));) {
    g_autofree char *inner = g_build_filename(path, name, NULL);
    add_identity(sum, inner);
  }
}

/* clang itself notices a change in the system's headers. */
static char *path_for(const char *folder, const GPtrArray *command) {
  static const char *const variables[] = {"CPATH", "CPLUS_INCLUDE_PATH"};
  g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
  g_autofree char *headers = support_path("include");
  add_identity(sum, headers);
  add_identity(sum, command->pdata[0]);
  EACH_ITEM(const char *, word, command) add_text(sum, word);
  for (size_t i = 0; i < G_N_ELEMENTS(variables); i++)
    add_text(sum, g_getenv(variables[i]) ? g_getenv(variables[i]) : "");
  return g_strdup_printf("%s/%.32s.pch", folder, g_checksum_get_string(sum));
}

/* Removes the file that was used longest ago, if the folder is over its limits. */
static bool remove_oldest(const char *path) {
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
  return (bytes > MAX_BYTES || count > MAX_FILES) && g_unlink(oldest) == 0;
}

/* clang renames the file into place, so concurrent builds need no lock. */
static GPid start_precompiling(const GPtrArray *flags, const char *path) {
  g_autoptr(GPtrArray) command = g_ptr_array_copy((GPtrArray *)flags, NULL, NULL);
  g_autofree char *errors = temporary_path("errors");
  add_words(command, "-Xclang", "-emit-pch", "-Xclang", "-fpch-instantiate-templates", "-o", path,
            "/dev/null", NULL);
  return start_command(command, errors);
}

Prelude prelude_request(const GPtrArray *command) {
  g_autofree char *folder = cache_folder();
  if (!folder) return (Prelude){0};
  g_autofree char *path = path_for(folder, command);
  GStatBuf status;
  bool seen = g_stat(path, &status) == 0;
  if (seen && status.st_size) return g_utime(path, NULL), (Prelude){g_steal_pointer(&path), 0};
  while (remove_oldest(folder)) {
  }
  /* Precompiling costs more than it saves once, so the first use only leaves an empty file. */
  if (!seen) {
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
