/* Submissions on disk. Links inside one are left out, since they could lead anywhere. */
#include "base/text.h"
#include "tools/common/tool.h"
#include "tools/grade/grade.h"
#include <errno.h>
#include <glib/gstdio.h>
#include <string.h>

enum { LARGEST_FILE = 256 << 20 };

static bool is_link(const char *path) { return g_file_test(path, G_FILE_TEST_IS_SYMLINK); }

/* Work in a form that cannot be built still gets its row, so that the student is not overlooked. */
static bool looks_like_work(const char *name) {
  return g_regex_match_simple("\\.(cu|cuh|c|cc|cpp|cu\\.txt|ipynb|zip|tar|gz|tgz|xz|rar|7z)$", name,
                              G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

GPtrArray *submissions_find(const char *folder) {
  g_autoptr(GPtrArray) names = folder_names(folder);
  if (!names) fail("cannot read the folder of submissions '%s': %s", folder, g_strerror(errno));
  GPtrArray *submissions = g_ptr_array_new();
  g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);
  for (guint i = 0; i < names->len; i++) {
    const char *name = names->pdata[i];
    Submission submission = {text_as_utf8(name), g_build_filename(folder, name, NULL)};
    bool is_folder = g_file_test(submission.path, G_FILE_TEST_IS_DIR);
    if (strcmp(name, "__MACOSX") == 0) continue;
    if (!is_folder && !looks_like_work(name)) {
      fprintf(stderr,
              "cuemu: warning: '%s' is neither a folder nor a .cu file, and is not graded\n",
              submission.path);
      continue;
    }
    g_autofree char *stem = g_strndup(
        submission.name, strlen(submission.name) -
                             (!is_folder && g_str_has_suffix(name, ".cu") ? strlen(".cu") : 0));
    if (!g_hash_table_contains(taken, stem)) submission.name[strlen(stem)] = '\0';
    if (!g_hash_table_add(taken, submission.name))
      fail("two submissions in '%s' are both called '%s'", folder, submission.name);
    g_ptr_array_add(submissions, g_memdup2(&submission, sizeof submission));
  }
  if (!submissions->len) fail("'%s' holds no submissions: each is a folder or a .cu file", folder);
  return submissions;
}

void fingerprint_add(GChecksum *sum, const char *path) {
  g_autoptr(GPtrArray) names = folder_names(path);
  for (guint i = 0; names && i < names->len; i++) {
    g_autofree char *inner = g_build_filename(path, names->pdata[i], NULL);
    g_checksum_update(sum, names->pdata[i], (gssize)strlen(names->pdata[i]) + 1);
    if (!is_link(inner)) fingerprint_add(sum, inner);
  }
  g_autoptr(GMappedFile) file =
      g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_mapped_file_new(path, false, NULL) : NULL;
  gsize length = file ? g_mapped_file_get_length(file) : 0;
  g_checksum_update(sum, (const guchar *)&length, sizeof length);
  if (length)
    g_checksum_update(sum, (const guchar *)g_mapped_file_get_contents(file), (gssize)length);
}

char *copy_into(const char *folder, const char *path) {
  g_autofree char *name = g_path_get_basename(path), *copy = g_build_filename(folder, name, NULL),
                  *bytes = NULL;
  GStatBuf status;
  gsize length;
  GError *error = NULL;
  if (g_stat(path, &status) != 0) return g_strdup_printf("cannot read '%s'", name);
  folder_remove(copy);
  if (S_ISREG(status.st_mode)) {
    if (status.st_size > LARGEST_FILE)
      return g_strdup_printf("'%s' is larger than %d MB", name, LARGEST_FILE >> 20);
    if (!g_file_get_contents(path, &bytes, &length, &error) ||
        !g_file_set_contents_full(copy, bytes, (gssize)length, G_FILE_SET_CONTENTS_NONE,
                                  0600 | (status.st_mode & 0100), &error))
      fail("%s", error->message);
    return NULL;
  }
  g_autoptr(GPtrArray) names = folder_names(path);
  if (!names && S_ISDIR(status.st_mode)) fail("cannot read '%s': %s", path, g_strerror(errno));
  if (names) folder_make(copy);
  for (guint i = 0; names && i < names->len; i++) {
    g_autofree char *inner = g_build_filename(path, names->pdata[i], NULL);
    char *problem = is_link(inner) ? NULL : copy_into(copy, inner);
    if (problem) return problem;
  }
  return NULL;
}
