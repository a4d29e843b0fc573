#include "base/formats/report_format.h"
#include "base/output.h"
#include "base/text.h"
#include "base/util.h"
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

json_t *json_text(const char *text) {
  if (!text) return json_null();
  json_t *json = json_string(text);
  if (json) return json;
  char *valid = text_as_utf8(text);
  json = json_string(valid);
  free(valid);
  return json;
}

json_t *json_bytes(const char *bytes, size_t length) {
  char *text = emu_alloc(3 * length + 1), *end = text;
  for (size_t i = 0; i < length; i++) {
    if (bytes[i])
      *end++ = bytes[i];
    else
      end = stpcpy(end, "\xe2\x90\x80");
  }
  json_t *json = json_text(text);
  free(text);
  return json;
}

/* Renaming would replace a device, a pipe or a link, instead of writing to it. */
static bool is_special(const char *path) {
  struct stat status;
  return output_descriptor(path) || (lstat(path, &status) == 0 && !S_ISREG(status.st_mode));
}

static char *draft_of(const char *path) {
  /* Shards on several machines may write one file, so a process number would not be enough. */
  uint32_t unique = (uint32_t)getpid();
  if (getentropy(&unique, sizeof unique) != 0) errno = 0;
  return emu_format("%s.%08x.part", path, unique);
}

bool report_can_be_saved(const char *path) {
  struct stat status;
  if (stat(path, &status) == 0 && S_ISDIR(status.st_mode)) {
    errno = EISDIR;
    return false;
  }
  if (is_special(path)) return true;
  char *draft = draft_of(path);
  FILE *file = fopen(draft, "we");
  if (file) {
    fclose(file);
    unlink(draft);
  }
  free(draft);
  return file != NULL;
}

/* Opening a redirected /dev/stdout anew would erase what the program printed. */
static FILE *open_output(const char *path) {
  int standard = output_descriptor(path);
  if (!standard) return fopen(path, "we");
  int copy = dup(standard);
  return copy < 0 ? NULL : fdopen(copy, "w");
}

static bool write_to(const json_t *report, const char *path) {
  FILE *file = open_output(path);
  if (!file) return false;
  bool written = json_dumpf(report, file, JSON_INDENT(1)) == 0 && fputc('\n', file) != EOF;
  return fclose(file) == 0 && written;
}

bool report_save(const json_t *report, const char *path) {
  if (is_special(path)) return write_to(report, path);
  char *draft = draft_of(path);
  bool saved = write_to(report, draft) && rename(draft, path) == 0;
  int error = errno;
  if (!saved) unlink(draft);
  free(draft);
  errno = error;
  return saved;
}

void report_check_path(const char *path) {
  output_check(path, OUTPUT_REPORT);
  if (!report_can_be_saved(path))
    emu_fail("cannot write the report to '%s': %s", path, strerror(errno));
}

static bool save_or_complain(const json_t *json, const char *path) {
  if (report_save(json, path)) return true;
  fprintf(stderr, "cuemu: error: cannot write the report to '%s': %s\n", path, strerror(errno));
  return false;
}

bool report_save_final(const json_t *report, ReportFiles files) {
  json_t *sarif = files.sarif ? report_as_sarif_in(report, files.directory) : NULL;
  bool saved = !files.json || save_or_complain(report, files.json);
  saved &= !sarif || save_or_complain(sarif, files.sarif);
  json_decref(sarif);
  return saved;
}

static bool can_be_rewritten(const char *path) {
  struct stat status;
  return path && !output_descriptor(path) && (stat(path, &status) != 0 || S_ISREG(status.st_mode));
}

/* Write errors are ignored here. Saving the final report meets the same error, and prints it. */
void report_save_interim(const json_t *report, ReportFiles files) {
  json_t *copy = json_copy((json_t *)report);
  json_object_set_new(copy, "complete", json_false());
  json_t *sarif = can_be_rewritten(files.sarif) ? report_as_sarif_in(copy, files.directory) : NULL;
  if (can_be_rewritten(files.json)) report_save(copy, files.json);
  if (sarif) report_save(sarif, files.sarif);
  json_decref(sarif);
  json_decref(copy);
}
