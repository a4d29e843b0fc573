/* A replay as one HTML file: the sources in emu/observe/replay/, with the recording as JSON. Two
 * replays side by side are two such pages, each in a frame of pair.html. */
#include "base/text.h"
#include "emu/observe/replay/replay.h"
#include <errno.h>
#include <string.h>
#include <unistd.h>

#define INCLUDE(file) ".incbin \"emu/observe/replay/" file "\"\n"
#define EMBED(name, files)                                                                         \
  __asm__(".pushsection .rodata\n" #name ":\n" files ".byte 0\n.popsection\n");                    \
  extern const char name[] __attribute__((visibility("hidden")))

EMBED(replay_html, INCLUDE("page.html"));
EMBED(replay_pair_html, INCLUDE("pair.html"));
EMBED(replay_css, INCLUDE("page.css"));
/* Each script may use the earlier ones while it loads. */
EMBED(replay_script,
      INCLUDE("model.js") INCLUDE("cells.js") INCLUDE("sequence.js") INCLUDE("arrays.js")
          INCLUDE("globals.js") INCLUDE("timeline.js") INCLUDE("panels.js") INCLUDE("sentences.js")
              INCLUDE("banks.js") INCLUDE("locals.js") INCLUDE("pair.js") INCLUDE("main.js"));

json_t *replay_load(const char *path) {
  static const char tag[] = "<script id=\"recording\" type=\"application/json\">";
  char *page = text_read(path, NULL);
  if (!page) emu_fail("cannot read '%s': %s", path, strerror(errno));
  const char *start = strstr(page, tag);
  json_t *recording =
      start ? json_loads(start + strlen(tag), JSON_DISABLE_EOF_CHECK | JSON_ALLOW_NUL, NULL) : NULL;
  free(page);
  if (json_integer_value(json_object_get(recording, "format")) != RECORDING_FORMAT)
    emu_fail("--trace-beside takes a page of one replay from this version of cuemu, and '%s' is "
             "none; write it with --trace",
             path);
  return recording;
}

/* Without a '<', nothing in the user's text can end the script element that holds it. */
static int write_escaped(const char *text, size_t length, void *file) {
  for (size_t i = 0; i < length; i++)
    if ((text[i] == '<' ? fputs("\\u003c", file) : fputc(text[i], file)) == EOF) return -1;
  return 0;
}

/* Writes the template up to `marker`, and returns what follows that. */
static const char *write_until(FILE *file, const char *text, const char *marker) {
  const char *end = strstr(text, marker);
  if (!end) abort();
  fwrite(text, 1, end - text, file);
  return end + strlen(marker);
}

static bool write_page(FILE *file, const json_t *recording) {
  const char *rest = write_until(file, replay_html, "/* style */");
  fputs(replay_css, file);
  rest = write_until(file, rest, "/* recording */");
  bool written = json_dump_callback(recording, write_escaped, file, JSON_COMPACT) == 0;
  rest = write_until(file, rest, "/* script */");
  fputs(replay_script, file);
  fputs(rest, file);
  return written;
}

/* As the value of an attribute in single quotes. */
static bool write_framed_page(FILE *file, const json_t *recording) {
  char *page = NULL;
  size_t length = 0;
  FILE *memory = open_memstream(&page, &length);
  if (!memory) return false;
  bool written = write_page(memory, recording);
  written &= fclose(memory) == 0;
  for (size_t i = 0; written && i < length; i++) {
    if (page[i] == '&' || page[i] == '\'' || page[i] == '<')
      fprintf(file, "&#%d;", page[i]);
    else
      fputc(page[i], file);
  }
  free(page);
  return written;
}

static bool write_pair(FILE *file, const json_t *left, const json_t *right) {
  const char *rest = write_until(file, replay_pair_html, "/* left */");
  bool written = write_framed_page(file, left);
  rest = write_until(file, rest, "/* right */");
  written &= write_framed_page(file, right);
  fputs(rest, file);
  return written;
}

static bool write_file(const Replay *replay, const json_t *beside, const char *path) {
  FILE *file = fopen(path, "we");
  if (!file) return false;
  json_t *recording = replay_json(replay);
  bool written = beside ? write_pair(file, beside, recording) : write_page(file, recording);
  json_decref(recording);
  written &= !ferror(file);
  return fclose(file) == 0 && written;
}

bool replay_save(const Replay *replay, const json_t *beside, const char *path) {
  char *draft = emu_format("%s.%d.part", path, (int)getpid());
  bool saved = write_file(replay, beside, draft) && rename(draft, path) == 0;
  int error = errno;
  if (!saved) unlink(draft);
  free(draft);
  errno = error;
  return saved;
}
