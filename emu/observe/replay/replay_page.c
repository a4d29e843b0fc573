/* A replay as one HTML file: the sources in emu/observe/replay/, with the recording as JSON.
 * model.js describes that JSON. */
#include "base/formats/report_format.h"
#include "base/text.h"
#include "base/util.h"
#include "emu/execute/tasks/run.h"
#include "emu/observe/replay/replay.h"
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define INCLUDE(file) ".incbin \"emu/observe/replay/" file "\"\n"
#define EMBED(name, files)                                                                         \
  __asm__(".pushsection .rodata\n" #name ":\n" files ".byte 0\n.popsection\n");                    \
  extern const char name[] __attribute__((visibility("hidden")))

EMBED(replay_html, INCLUDE("page.html"));
EMBED(replay_css, INCLUDE("page.css"));
EMBED(replay_script, INCLUDE("model.js") INCLUDE("cells.js") INCLUDE("arrays.js")
                         INCLUDE("timeline.js") INCLUDE("panels.js") INCLUDE("main.js"));

/* The files and lines that the page shows, each once. */
typedef struct {
  json_t *files, *lines;
  json_t *numbers; /* of both, by a key */
} Sources;

static json_int_t number_for(Sources *sources, const char *key, const json_t *list, bool *is_new) {
  const json_t *known = json_object_get(sources->numbers, key);
  *is_new = !known;
  json_int_t number = known ? json_integer_value(known) : (json_int_t)json_array_size(list);
  if (!known) json_object_set_new_nocheck(sources->numbers, key, json_integer(number));
  return number;
}

static json_int_t file_number(Sources *sources, const CuemuFile *file) {
  bool is_new;
  json_int_t number = number_for(sources, file->path, sources->files, &is_new);
  if (!is_new) return number;
  char *text = file->text ? emu_format("%s", file->text) : text_read(file->path, NULL);
  json_array_append_new(
      sources->files, json_pack("{so so}", "name", json_text(file->name), "text", json_text(text)));
  free(text);
  return number;
}

/* -1 for none. */
static json_int_t line_number(Sources *sources, const CuemuSite *site) {
  if (!site || !site->file || !site->line) return -1;
  json_int_t file = file_number(sources, site->file);
  char key[48];
  snprintf(key, sizeof key, "%lld:%u", (long long)file, site->line);
  bool is_new;
  json_int_t number = number_for(sources, key, sources->lines, &is_new);
  if (is_new) json_array_append_new(sources->lines, json_pack("[Ii]", file, site->line));
  return number;
}

static json_t *dim_json(CuemuDim dim) { return json_pack("[iii]", dim.x, dim.y, dim.z); }

/* The first extent follows from `size`. */
static void add_array(json_t *arrays, const CuemuVariable *array, uint32_t offset, uint32_t size) {
  json_t *extents = json_array();
  uint32_t length = size / larger(1, array->element_size);
  for (uint32_t level = 1; level < array->rank; level++) length /= larger(1, array->extents[level]);
  for (uint32_t level = 0; level < array->rank; level++)
    json_array_append_new(extents, json_integer(level ? array->extents[level] : length));
  char kind[] = {(char)(array->scalar >> 8), '\0'};
  json_array_append_new(
      arrays, json_pack("{so sb si si si so ss si}", "name", json_text(array->name), "dynamic",
                        array->kind == VARIABLE_DYNAMIC_SHARED, "offset", offset, "size", size,
                        "elementSize", array->element_size, "extents", extents, "scalarKind", kind,
                        "scalarSize", array->scalar & 0xff));
}

/* A buffer keeps its own name up to where the first array that is carved from it starts. */
static void add_buffer(json_t *arrays, const Replay *replay, const CuemuVariable *buffer) {
  const Launch *launch = &replay->launch;
  bool dynamic = buffer->kind == VARIABLE_DYNAMIC_SHARED;
  uint32_t offset = dynamic ? launch->kernel->dynamic_offset : buffer->offset;
  uint32_t whole = dynamic ? launch->dynamic_shared : buffer->size, size = whole;
  for (uint32_t at = 0; at < replay->carved.count; at++)
    size = smaller(size, (uint32_t)(replay->carved.items[at].offset - offset));
  if (size || !whole) add_array(arrays, buffer, offset, size);
}

static json_t *arrays_json(const Replay *replay) {
  const Launch *launch = &replay->launch;
  json_t *arrays = json_array();
  for (const uint32_t *number = launch->kernel->shared_variables; *number; number++)
    add_buffer(arrays, replay, &launch->module->variables[*number]);
  for (uint32_t at = 0; at < replay->carved.count; at++) {
    const CarvedArray *array = &replay->carved.items[at];
    add_array(arrays, array->variable, array->offset, array->size);
  }
  return arrays;
}

static json_t *events_json(const Replay *replay, Sources *sources) {
  json_t *numbers = json_array();
  for (size_t i = 0; i < replay->events.count; i++) {
    const ReplayEvent *event = &replay->events.items[i];
    json_int_t fields[] = {event->kind,       event->thread, line_number(sources, event->site),
                           event->offset,     event->size,   event->flags,
                           event->wavefronts, event->request};
    for (size_t field = 0; field < COUNT_OF(fields); field++)
      json_array_append_new(numbers, json_integer(fields[field]));
  }
  return numbers;
}

static json_t *values_json(const Replay *replay) {
  char *digits = emu_alloc(2 * replay->values.count + 1);
  for (size_t i = 0; i < replay->values.count; i++)
    snprintf(digits + 2 * i, 3, "%02x", replay->values.items[i]);
  json_t *json = json_string(digits);
  free(digits);
  return json;
}

static json_t *finding_json(const ReplayFinding *entry, Sources *sources) {
  const Finding *finding = entry->finding;
  json_t *lines = json_array();
  for (unsigned i = 0; i < finding->place_count; i++)
    json_array_append_new(lines,
                          json_integer(line_number(sources, place_site(&finding->places[i]))));
  return json_pack("{ss sb so so sb so so sb so sI}", "kind", kind_tag(finding->kind), "error",
                   finding->severity == SEVERITY_ERROR, "message", json_text(finding->message),
                   "cause", json_text(finding->explanation), "follows", finding->follows != NULL,
                   "help", json_text(finding->help), "variable", json_text(finding->variable),
                   "thread",
                   finding->kind != KIND_BARRIER_DIVERGENCE && finding->kind != KIND_DEADLOCK,
                   "lines", lines, "step", (json_int_t)entry->step);
}

static json_t *replay_json(const Replay *replay) {
  const Launch *launch = &replay->launch;
  Sources sources = {json_array(), json_array(), json_object()};
  json_t *events = events_json(replay, &sources), *findings = json_array();
  for (size_t i = 0; i < replay->findings.count; i++)
    json_array_append_new(findings, finding_json(&replay->findings.items[i], &sources));
  json_decref(sources.numbers);
  json_t *seed =
      emu_options.seed == NO_SEED ? json_null() : json_integer((json_int_t)emu_options.seed);
  return json_pack("{so sI so so ss so sb sI so so so so so so}", "kernel",
                   json_text(launch->kernel->name), "launch", (json_int_t)replay->launch_number,
                   "block", dim_json(dim_unrank(launch->grid_dim, replay->rank)), "blockDim",
                   dim_json(launch->block_dim), "schedule", schedule_name(emu_options.schedule),
                   "seed", seed, "ended", replay->ended, "leftOut", (json_int_t)replay->left_out,
                   "arrays", arrays_json(replay), "files", sources.files, "lines", sources.lines,
                   "findings", findings, "events", events, "values", values_json(replay));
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

static bool write_page(const Replay *replay, const char *path) {
  FILE *file = fopen(path, "we");
  if (!file) return false;
  json_t *json = replay_json(replay);
  const char *rest = write_until(file, replay_html, "/* style */");
  fputs(replay_css, file);
  rest = write_until(file, rest, "/* recording */");
  bool written = json_dump_callback(json, write_escaped, file, JSON_COMPACT) == 0;
  rest = write_until(file, rest, "/* script */");
  fputs(replay_script, file);
  fputs(rest, file);
  json_decref(json);
  written &= !ferror(file);
  return fclose(file) == 0 && written;
}

bool replay_save(const Replay *replay, const char *path) {
  char *draft = emu_format("%s.%d.part", path, (int)getpid());
  bool saved = write_page(replay, draft) && rename(draft, path) == 0;
  int error = errno;
  if (!saved) unlink(draft);
  free(draft);
  errno = error;
  return saved;
}
