/* A replay as JSON, which model.js describes. */
#include "base/formats/report_format.h"
#include "base/text.h"
#include "emu/execute/tasks/run.h"
#include "emu/observe/replay/replay.h"
#include <string.h>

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

static void append_numbers(json_t *list, const json_int_t *numbers, size_t count) {
  for (size_t i = 0; i < count; i++) json_array_append_new(list, json_integer(numbers[i]));
}

static json_t *events_json(const Replay *replay, Sources *sources) {
  json_t *numbers = json_array();
  for (size_t i = 0; i < replay->events.count; i++) {
    const ReplayEvent *event = &replay->events.items[i];
    json_int_t fields[] = {event->kind,       event->thread,     line_number(sources, event->site),
                           event->offset,     event->size,       event->flags,
                           event->wavefronts, event->conflicts,  event->width,
                           event->request,    event->instruction};
    append_numbers(numbers, fields, COUNT_OF(fields));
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

/* -1 if the page does not show its file. */
static json_int_t local_number(Sources *sources, json_t *locals, const CuemuNamedLocal *local) {
  const json_t *file = json_object_get(sources->numbers, local->text + strlen(local->text) + 1);
  if (!file) return -1;
  char key[32], kind[] = {(char)(local->scalar >> 8), '\0'};
  snprintf(key, sizeof key, "%p", (const void *)local);
  bool is_new;
  json_int_t number = number_for(sources, key, locals, &is_new);
  if (is_new)
    json_array_append_new(
        locals, json_pack("{so sI si si ss si sb sb}", "name", json_text(local->text), "file",
                          json_integer_value(file), "firstLine", local->first_line, "lastLine",
                          local->last_line, "kind", kind, "size", local->scalar & 0xff, "isCounter",
                          local->is_counter, "isSetOnce", local->is_set_once));
  return number;
}

/* JavaScript's numbers cannot hold 64 bits, so a value goes in halves. */
static void add_locals(json_t *recording, const ThreadLog *log, Sources *sources) {
  json_t *locals = json_array(), *numbers = json_array();
  ARRAY_EACH(value, &log->values) {
    const Assignment *set = &value->assignment;
    json_int_t fields[] = {local_number(sources, locals, set->local), value->step, value->thread,
                           set->is_known ? (json_int_t)(uint32_t)set->bits : -1,
                           (uint32_t)(set->bits >> 32)};
    if (fields[0] >= 0) append_numbers(numbers, fields, COUNT_OF(fields));
  }
  json_object_set_new(recording, "locals", locals);
  json_object_set_new(recording, "assignments", numbers);
}

static void add_inflows(json_t *recording, const ThreadLog *log) {
  json_t *arrays = json_array(), *numbers = json_array();
  ARRAY_EACH(array, &log->arrays)
  json_array_append_new(arrays, json_pack("{so sI si si}", "name", json_text(array->name), "size",
                                          (json_int_t)array->size, "elementSize",
                                          array->element_size, "columns", array->columns));
  ARRAY_EACH(inflow, &log->inflows) {
    json_int_t fields[] = {inflow->step, inflow->array, (json_int_t)inflow->offset, inflow->size,
                           inflow->is_copy};
    append_numbers(numbers, fields, COUNT_OF(fields));
  }
  json_object_set_new(recording, "globals", arrays);
  json_object_set_new(recording, "inflows", numbers);
}

json_t *replay_json(const Replay *replay) {
  const Launch *launch = &replay->launch;
  Sources sources = {json_array(), json_array(), json_object()};
  json_t *events = events_json(replay, &sources), *findings = json_array();
  for (size_t i = 0; i < replay->findings.count; i++)
    json_array_append_new(findings, finding_json(&replay->findings.items[i], &sources));
  json_t *seed =
      emu_options.seed == NO_SEED ? json_null() : json_integer((json_int_t)emu_options.seed);
  json_t *recording = json_pack(
      "{si so sI so so ss so sb sI so so so so so so}", "format", RECORDING_FORMAT, "kernel",
      json_text(launch->kernel->name), "launch", (json_int_t)replay->launch_number, "block",
      dim_json(dim_unrank(launch->grid_dim, replay->rank)), "blockDim", dim_json(launch->block_dim),
      "schedule", schedule_name(emu_options.schedule), "seed", seed, "ended", replay->ended,
      "leftOut", (json_int_t)replay->left_out, "arrays", arrays_json(replay), "files",
      sources.files, "lines", sources.lines, "findings", findings, "events", events, "values",
      values_json(replay));
  add_locals(recording, &replay->threads, &sources);
  add_inflows(recording, &replay->threads);
  json_decref(sources.numbers);
  return recording;
}
