/* Putting a revision into the user's files. Each new file is complete on the disk, beside the old
 * one, before the first is renamed into place. */
#include "base/text.h"
#include "tools/common/tool.h"
#include "tools/fix/patch.h"
#include <errno.h>
#include <glib/gstdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

const char *byte_order_mark(const char *path) {
  static const char *const marks[] = {"\xef\xbb\xbf", "\xff\xfe", "\xfe\xff"};
  g_autofree char *bytes = NULL;
  if (!g_file_get_contents(path, &bytes, NULL, NULL)) return "";
  for (size_t i = 0; i < COUNT_OF(marks); i++)
    if (g_str_has_prefix(bytes, marks[i])) return marks[i];
  return "";
}

static bool write_encoded(FILE *file, const Source *source) {
  const char *mark = byte_order_mark(source->path);
  gsize length = strlen(source->text);
  g_autofree char *bytes =
      strlen(mark) == 2 ? g_convert(source->text, -1, *mark == '\xff' ? "UTF-16LE" : "UTF-16BE",
                                    "UTF-8", NULL, &length, NULL)
                        : g_strdup(source->text);
  return bytes && fputs(mark, file) != EOF && fwrite(bytes, 1, length, file) == length &&
         fflush(file) == 0;
}

/* Returns NULL, or why it failed. */
static const char *write_beside(const Source *source, char *name) {
  struct stat status;
  if (stat(source->path, &status) != 0 || access(source->path, W_OK) != 0) return g_strerror(errno);
  if (!(status.st_mode & (S_IWUSR | S_IWGRP | S_IWOTH))) return "it is read-only";
  g_autofree char *text = text_read(source->path, NULL);
  if (g_strcmp0(text, original_text(source->path)) != 0) return "it has changed in the meantime";
  int descriptor = g_mkstemp(name);
  FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, "wb");
  if (!file) return g_strerror(errno);
  /* Only root can give a file away, but its group can often be kept. */
  if (fchown(descriptor, status.st_uid, status.st_gid) != 0 &&
      fchown(descriptor, (uid_t)-1, status.st_gid) != 0)
    errno = 0;
  bool is_written = fchmod(descriptor, status.st_mode & 07777) == 0 &&
                    write_encoded(file, source) && fsync(descriptor) == 0;
  return fclose(file) == 0 && is_written ? NULL : g_strerror(errno);
}

void patch_write(const Revision *revision) {
  g_autoptr(GPtrArray) sources = revision_sources(revision),
                       names = g_ptr_array_new_with_free_func(g_free);
  for (guint i = 0; i < sources->len; i++) {
    const Source *source = sources->pdata[i];
    g_autofree char *folder = g_path_get_dirname(source->path);
    g_ptr_array_add(names, g_build_filename(folder, ".cuemu-fix-XXXXXX", NULL));
    const char *trouble = write_beside(source, names->pdata[i]);
    if (!trouble) continue;
    for (guint j = 0; j <= i; j++) g_unlink(names->pdata[j]);
    fail("cannot write '%s': %s; no file was changed", shown_path(source->path), trouble);
  }
  for (guint i = 0; i < sources->len; i++) {
    const char *path = ((const Source *)sources->pdata[i])->path;
    if (g_rename(names->pdata[i], path) != 0)
      fail("cannot replace '%s': %s; its new text is in '%s'", shown_path(path), g_strerror(errno),
           (char *)names->pdata[i]);
  }
}
