#include "tools/cache.h"
#include "tools/files.h"
#include "tools/tool.h"
#include <errno.h>
#include <glib/gstdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <utime.h>

enum { MAX_ENTRIES = 200 };

static void add_text(GChecksum *sum, const char *text) {
  g_checksum_update(sum, (const guchar *)(text ? text : ""), text ? (gssize)strlen(text) + 1 : 1);
}

/* Any write changes the inode's time, which nobody can set back. */
static void add_identity(GChecksum *sum, const char *path) {
  GStatBuf status = {0};
  g_stat(path, &status);
  uint64_t facts[] = {status.st_ino, status.st_size, status.st_ctim.tv_sec, status.st_ctim.tv_nsec};
  add_text(sum, path);
  g_checksum_update(sum, (const guchar *)facts, sizeof facts);
}

static void add_installation(GChecksum *sum) {
  g_autofree char *compiler = installed_path("bin/cuemu-nvcc"),
                  *support = installed_path("lib/cuemu");
  g_autoptr(GPtrArray) names = folder_names(support);
  add_identity(sum, compiler);
  add_identity(sum, CUEMU_CLANG);
  for (guint i = 0; names && i < names->len; i++) {
    g_autofree char *path = g_build_filename(support, names->pdata[i], NULL);
    add_identity(sum, path);
  }
}

static char *cache_folder(void) {
  const char *chosen = g_getenv("CUEMU_CACHE");
  char *folder = chosen && *chosen ? g_canonicalize_filename(chosen, NULL)
                                   : g_build_filename(g_get_user_cache_dir(), "cuemu", NULL);
  GStatBuf status;
  if (g_mkdir_with_parents(folder, 0700) != 0 || g_stat(folder, &status) != 0)
    fail("cannot make the cache '%s': %s; CUEMU_CACHE can name another folder", folder,
         g_strerror(errno));
  if (status.st_uid != geteuid() || status.st_mode & S_IWOTH)
    fail("the cache '%s' is open to other users; CUEMU_CACHE can name another folder", folder);
  return folder;
}

static char *entry_for(const char *cache, const GPtrArray *words) {
  static const char *const variables[] = {"CPATH",
                                          "CPLUS_INCLUDE_PATH",
                                          "LIBRARY_PATH",
                                          "NVCC_PREPEND_FLAGS",
                                          "NVCC_APPEND_FLAGS",
                                          "CUEMU_NVIDIA_HEADERS",
                                          "CUDA_HOME",
                                          "CUDA_PATH",
                                          "CUEMU_CPU",
                                          "CC"};
  g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
  g_autofree char *directory = g_get_current_dir();
  add_text(sum, directory);
  add_text(sum, g_get_host_name()); /* code is for this processor, and home folders are shared */
  add_installation(sum);
  for (size_t i = 0; i < COUNT_OF(variables); i++) add_text(sum, g_getenv(variables[i]));
  for (guint i = 0; i < words->len; i++) add_text(sum, words->pdata[i]);
  return g_strdup_printf("%s/%.32s", cache, g_checksum_get_string(sum));
}

/* The name of the program that the listed files build to as they are now. Sets `*newest` to the
 * latest change to any of them. */
static char *program_for(const char *entry, const char *list, const GPtrArray *words,
                         gint64 *newest) {
  g_autofree char *paths = NULL;
  gsize length = 0;
  g_file_get_contents(list, &paths, &length, NULL);
  g_autoptr(GPtrArray) files = g_ptr_array_new();
  for (gsize at = 0; at < length; at += strlen(paths + at) + 1) g_ptr_array_add(files, paths + at);
  g_ptr_array_extend(files, (GPtrArray *)words, NULL, NULL); /* objects and libraries among them */
  g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
  for (guint i = 0; i < files->len; i++) {
    GStatBuf status;
    if (g_stat(files->pdata[i], &status) != 0 || !S_ISREG(status.st_mode)) continue;
    add_identity(sum, files->pdata[i]);
    *newest = MAX(*newest, status.st_ctim.tv_sec * G_USEC_PER_SEC + status.st_ctim.tv_nsec / 1000);
  }
  return g_strdup_printf("%s/%.32s", entry, g_checksum_get_string(sum));
}

/* Spares what was made within `seconds`, which another run may be about to start. */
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
    if (strspn(name, "0123456789abcdef") != 32 || g_lstat(path, &status) != 0 ||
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

static bool compile(const GPtrArray *words, const char *output, const char *list) {
  g_autoptr(GPtrArray) command = g_ptr_array_new();
  g_autofree char *compiler = installed_path("bin/cuemu-nvcc");
  const char *ours[] = {"-o", output, "--cuemu-read-files", list, NULL};
  g_ptr_array_add(command, compiler);
  g_ptr_array_extend(command, (GPtrArray *)words, NULL, NULL);
  for (size_t i = 0; i < COUNT_OF(ours); i++) g_ptr_array_add(command, (char *)ours[i]);
  GError *error = NULL;
  int status;
  if (!g_spawn_sync(NULL, (char **)command->pdata, NULL, G_SPAWN_DEFAULT, NULL, NULL, NULL, NULL,
                    &status, &error))
    fail("%s", error->message);
  return status == 0;
}

char *cache_build(const GPtrArray *words) {
  g_autofree char *cache = cache_folder(), *entry = entry_for(cache, words),
                  *list = g_strconcat(entry, "/files", NULL);
  gint64 newest = 0, began = g_get_real_time();
  char *program = program_for(entry, list, words, &newest);
  g_mkdir(entry, 0700);
  g_utime(entry, NULL);
  if (g_file_test(list, G_FILE_TEST_EXISTS) && g_file_test(program, G_FILE_TEST_IS_EXECUTABLE))
    return program;
  g_free(program);
  remove_old_files(entry, 600);
  trim(cache);
  char *draft = g_strdup_printf("%s/%d.program", entry, (int)getpid());
  g_autofree char *draft_list = g_strdup_printf("%s/%d.files", entry, (int)getpid());
  g_unlink(draft_list);
  if (!compile(words, draft, draft_list)) {
    g_unlink(draft_list);
    exit(EXIT_CUEMU_FAILURE);
  }
  program = program_for(entry, draft_list, words, &newest);
  /* A file that changed during the build may not be the one that was compiled. */
  if (newest >= began || g_rename(draft, program) != 0) return g_free(program), draft;
  g_rename(draft_list, list);
  g_free(draft);
  return program;
}
