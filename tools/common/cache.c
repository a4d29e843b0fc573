#include "tools/common/cache.h"
#include "base/cache/cache_folder.h"
#include "base/cache/fingerprint.h"
#include "tools/common/files.h"
#include "tools/common/tool.h"
#include <glib/gstdio.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <utime.h>

enum { MAX_ENTRIES = 200 };

/* What cuemu-nvcc, clang, gcc and the linker take from the environment. */
static const char *const variables[] = {"CC",
                                        "CCC_OVERRIDE_OPTIONS",
                                        "COMPILER_PATH",
                                        "CONDA_PREFIX",
                                        "CPATH",
                                        "CPLUS_INCLUDE_PATH",
                                        "CUDA_HOME",
                                        "CUDA_PATH",
                                        "CUEMU_CPU",
                                        "CUEMU_NVIDIA_HEADERS",
                                        "C_INCLUDE_PATH",
                                        "GCC_EXEC_PREFIX",
                                        "HOME",
                                        "LD_LIBRARY_PATH",
                                        "LD_RUN_PATH",
                                        "LIBRARY_PATH",
                                        "NVCC_APPEND_FLAGS",
                                        "NVCC_PREPEND_FLAGS",
                                        "PATH",
                                        "VIRTUAL_ENV"};

static void add_installation(Fingerprint *fingerprint) {
  g_autofree char *compiler = installed_path("bin/cuemu-nvcc"),
                  *support = installed_path("lib/cuemu");
  g_autoptr(GPtrArray) names = folder_names(support);
  fingerprint_add_file(fingerprint, compiler);
  fingerprint_add_file(fingerprint, CUEMU_CLANG);
  for (guint i = 0; names && i < names->len; i++) {
    g_autofree char *path = g_build_filename(support, names->pdata[i], NULL);
    fingerprint_add_file(fingerprint, path);
  }
}

static char *entry_for(const char *cache, const GPtrArray *words) {
  Fingerprint *fingerprint = fingerprint_new();
  g_autofree char *directory = g_get_current_dir();
  fingerprint_add_text(fingerprint, directory);
  /* The code is for this processor, and machines share home folders. */
  fingerprint_add_text(fingerprint, g_get_host_name());
  add_installation(fingerprint);
  for (size_t i = 0; i < COUNT_OF(variables); i++)
    fingerprint_add_text(fingerprint, g_getenv(variables[i]));
  for (guint i = 0; i < words->len; i++) fingerprint_add_text(fingerprint, words->pdata[i]);
  return fingerprint_finish(fingerprint, cache);
}

static void add_matches(Fingerprint *fingerprint, const char *pattern) {
  glob_t found;
  if (glob(pattern, 0, NULL, &found) != 0) return;
  for (size_t i = 0; i < found.gl_pathc; i++) fingerprint_add_text(fingerprint, found.gl_pathv[i]);
  globfree(&found);
}

/* The name of the program that the listed paths build to as they are now, or NULL if there is no
 * list. Sets `*newest` to the latest change to any of them. */
static char *program_for(const char *entry, const char *list, gint64 *newest) {
  g_autofree char *paths = NULL;
  gsize length;
  if (!g_file_get_contents(list, &paths, &length, NULL)) return NULL;
  Fingerprint *fingerprint = fingerprint_new();
  for (const char *path = paths; path < paths + length; path += strlen(path) + 1) {
    gint64 changed = fingerprint_add_file(fingerprint, path);
    *newest = MAX(*newest, changed);
    if (strchr(path, '*')) add_matches(fingerprint, path);
  }
  return fingerprint_finish(fingerprint, entry);
}

/* Keeps the files that are newer than `seconds`, because another run may be about to start one. */
static void remove_old_files(const char *folder, int seconds) {
  g_autoptr(GDir) files = g_dir_open(folder, 0, NULL);
  for (const char *name; files && (name = g_dir_read_name(files));) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    GStatBuf status;
    if (g_lstat(path, &status) == 0 && status.st_mtime + seconds < time(NULL)) g_unlink(path);
  }
}

typedef struct {
  char *path;
  time_t used;
} Entry;

static int newest_first(const void *a, const void *b) {
  return three_way(((const Entry *)b)->used, ((const Entry *)a)->used);
}

static void trim(const char *cache) {
  g_autoptr(GDir) folder = g_dir_open(cache, 0, NULL);
  g_autoptr(GArray) entries = g_array_new(false, false, sizeof(Entry));
  for (const char *name; folder && (name = g_dir_read_name(folder));) {
    g_autofree char *path = g_build_filename(cache, name, NULL);
    GStatBuf status;
    if (strspn(name, "0123456789abcdef") != FINGERPRINT_DIGITS || g_lstat(path, &status) != 0 ||
        !S_ISDIR(status.st_mode))
      continue;
    Entry entry = {g_steal_pointer(&path), status.st_mtime};
    g_array_append_val(entries, entry);
  }
  g_array_sort(entries, newest_first);
  for (guint i = 0; i < entries->len; i++) {
    g_autofree char *path = g_array_index(entries, Entry, i).path;
    if (i < MAX_ENTRIES) continue;
    remove_old_files(path, 0);
    g_rmdir(path);
  }
}

/* Prints what the compiler said, and returns it. Exits if the build fails. */
static char *compile(const GPtrArray *words, const char *output, const char *list) {
  g_autoptr(GPtrArray) command = g_ptr_array_new();
  g_autofree char *compiler = installed_path("bin/cuemu-nvcc");
  const char *ours[] = {"-o", output, "--cuemu-read-files", list, NULL};
  g_ptr_array_add(command, compiler);
  g_ptr_array_extend(command, (GPtrArray *)words, NULL, NULL);
  for (size_t i = 0; i < COUNT_OF(ours); i++) g_ptr_array_add(command, (char *)ours[i]);
  GError *error = NULL;
  int status;
  char *messages;
  if (!g_spawn_sync(NULL, (char **)command->pdata, NULL, G_SPAWN_DEFAULT, NULL, NULL, NULL,
                    &messages, &status, &error))
    fail("%s", error->message);
  fputs(messages, stderr);
  if (status != 0) exit(EXIT_CUEMU_FAILURE);
  return messages;
}

static char *warnings_path(const char *program) { return g_strconcat(program, ".warnings", NULL); }

/* The warnings are saved first, so that no concurrent run finds the program without them. */
static bool keep(const char *draft, const char *program, const char *warnings) {
  g_autofree char *path = warnings_path(program);
  return g_file_set_contents(path, warnings, -1, NULL) && g_rename(draft, program) == 0;
}

/* If the program is in the cache, prints the warnings of its build again and returns true. */
static bool reuse(const char *program) {
  g_autofree char *path = warnings_path(program), *warnings = NULL;
  if (!g_file_test(program, G_FILE_TEST_IS_EXECUTABLE) ||
      !g_file_get_contents(path, &warnings, NULL, NULL))
    return false;
  fputs(warnings, stderr);
  return true;
}

/* Returns the program, under its name in the cache if it may be used again. */
static char *build_into(const char *entry, const char *list, const GPtrArray *words) {
  char *draft = g_strdup_printf("%s/%d.program", entry, (int)getpid());
  g_autofree char *draft_list = g_strdup_printf("%s/%d.files", entry, (int)getpid());
  gint64 newest = 0, began = g_get_real_time();
  g_unlink(draft_list);
  g_autofree char *warnings = compile(words, draft, draft_list);
  char *program = program_for(entry, draft_list, &newest);
  /* A file that changed during the build may not be the one that was compiled. */
  if (!program || newest >= began || !keep(draft, program, warnings)) return g_free(program), draft;
  g_rename(draft_list, list);
  g_free(draft);
  return program;
}

char *cache_build(const GPtrArray *words) {
  g_autofree char *trouble = NULL, *cache = cache_folder(&trouble);
  if (!cache) fail("%s; CUEMU_CACHE can name another folder", trouble);
  g_autofree char *entry = entry_for(cache, words), *list = g_strconcat(entry, "/files", NULL);
  g_mkdir(entry, 0700);
  g_utime(entry, NULL);
  char *program = program_for(entry, list, &(gint64){0});
  if (program && reuse(program)) return program;
  g_free(program);
  remove_old_files(entry, 600);
  trim(cache);
  return build_into(entry, list, words);
}
