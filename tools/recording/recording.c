#include "tools/recording/recording.h"
#include "base/util.h"
#include "tools/recording/container.h"
#include "tools/recording/fields.h"
#include <errno.h>
#include <stdlib.h>

enum { LONGEST_LINE = 4 << 20, LARGEST_PAYLOAD = 1 << 30, MOST_OUTCOMES = 1 << 21 };
#define LARGEST_BUFFER ((uint64_t)1 << 46)

typedef struct {
  json_t *json;
  const guint8 *payload;
  size_t size;
} Record;

/* Returns false if the record makes no sense. */
typedef bool Handler(Recording *recording, const Record *record);

static int compare_keys(const void *a, const void *b) {
  return three_way(*(const uint64_t *)a, *(const uint64_t *)b);
}

static void free_chunk(void *item) {
  Chunk *chunk = item;
  spool_drop(&chunk->now);
  spool_drop(&chunk->before);
  spool_drop(&chunk->writers);
  g_free(chunk);
}

static void remove_buffer(Recording *recording, Buffer *buffer) {
  g_tree_remove(recording->buffers, &buffer->id);
  if (g_tree_lookup(recording->by_address, &buffer->address) == buffer)
    g_tree_remove(recording->by_address, &buffer->address);
  g_ptr_array_remove_fast(recording->touched_buffers, buffer);
  if (buffer->partner) buffer->partner->partner = NULL;
  if (buffer->views) g_array_unref(buffer->views);
  g_array_unref(buffer->touched);
  g_hash_table_unref(buffer->chunks);
  json_decref(buffer->record);
  g_free(buffer);
}

static Buffer *buffer_of(const Recording *recording, const Record *record) {
  return g_tree_lookup(recording->buffers, &(uint64_t){number_field(record->json, "id")});
}

static bool take_buffer(Recording *recording, const Record *record) {
  uint64_t size = number_field(record->json, "size");
  if (buffer_of(recording, record) || size > LARGEST_BUFFER) return false;
  Buffer *buffer = g_new(Buffer, 1);
  *buffer = (Buffer){.record = json_incref(record->json),
                     .id = number_field(record->json, "id"),
                     .address = number_field(record->json, "address"),
                     .size = size,
                     .chunks = g_hash_table_new_full(NULL, NULL, NULL, free_chunk),
                     .touched = g_array_new(false, false, sizeof(uint64_t))};
  g_tree_insert(recording->buffers, &buffer->id, buffer);
  g_tree_replace(recording->by_address, &buffer->address, buffer);
  return true;
}

static bool take_free(Recording *recording, const Record *record) {
  Buffer *buffer = buffer_of(recording, record);
  if (buffer) remove_buffer(recording, buffer);
  return buffer != NULL;
}

/* The bytes of the chunk that the record is about; 0 if there is no such chunk. */
static size_t chunk_size(const Buffer *buffer, const Record *record) {
  uint64_t offset = number_field(record->json, "offset");
  if (!buffer || offset % RECORD_CHUNK || offset >= buffer->size) return 0;
  return smaller(RECORD_CHUNK, buffer->size - offset);
}

static Chunk *touch_chunk(Recording *recording, Buffer *buffer, const Record *record) {
  uint64_t index = number_field(record->json, "offset") / RECORD_CHUNK;
  Chunk *chunk = g_hash_table_lookup(buffer->chunks, GSIZE_TO_POINTER(index));
  if (!chunk)
    g_hash_table_insert(buffer->chunks, GSIZE_TO_POINTER(index), chunk = g_new0(Chunk, 1));
  if (!recording->in_launch || chunk->is_changed || chunk->writer_unit) return chunk;
  if (!buffer->touched->len) g_ptr_array_add(recording->touched_buffers, buffer);
  g_array_append_val(buffer->touched, index);
  return chunk;
}

static bool take_data(Recording *recording, const Record *record) {
  Buffer *buffer = buffer_of(recording, record);
  if (!record->size || record->size != chunk_size(buffer, record)) return false;
  if (!recording->keeps_memory) return true;
  Chunk *chunk = touch_chunk(recording, buffer, record);
  if (recording->in_launch && !chunk->is_changed)
    chunk->before = chunk->now;
  else
    spool_drop(&chunk->now);
  chunk->is_changed = recording->in_launch;
  chunk->now = spool_put(record->payload, record->size);
  return true;
}

static bool take_writers(Recording *recording, const Record *record) {
  Buffer *buffer = buffer_of(recording, record);
  uint64_t unit = number_field(record->json, "unit");
  if (!recording->in_launch || (unit != 1 && unit != 4) || !record->size ||
      record->size != (chunk_size(buffer, record) + unit - 1) / unit * sizeof(uint64_t))
    return false;
  if (!recording->keeps_memory) return true;
  Chunk *chunk = touch_chunk(recording, buffer, record);
  spool_drop(&chunk->writers);
  chunk->writers = spool_put(record->payload, record->size);
  chunk->writer_unit = unit;
  return true;
}

static bool take_atomics(Recording *recording, const Record *record) {
  if (record->size % sizeof(Outcome) || recording->outcomes->len > MOST_OUTCOMES) return false;
  g_array_append_vals(recording->outcomes, record->payload, record->size / sizeof(Outcome));
  return true;
}

static bool take_printed(Recording *recording, const Record *record) {
  g_string_append_len(recording->printed, (const char *)record->payload, (gssize)record->size);
  return recording->in_launch;
}

static json_t *payload_json(const Record *record) {
  return json_loadb((const char *)record->payload, record->size, 0, NULL);
}

static bool take_types(Recording *recording, const Record *record) {
  json_t *unit = payload_json(record);
  if (unit) types_add(recording->types, unit);
  return unit != NULL;
}

static bool take_device(Recording *recording, const Record *record) {
  if (recording->device) return false;
  recording->device = json_incref(record->json);
  return true;
}

static bool take_begin(Recording *recording, const Record *record) {
  (void)record;
  if (recording->in_launch) return false;
  return recording->in_launch = true;
}

static bool take_kernel(Recording *recording, const Record *record) {
  return recording->in_launch && json_array_append(recording->kernels, record->json) == 0;
}

static bool take_launch(Recording *recording, const Record *record) {
  if (!recording->in_launch) return false;
  recording->in_launch = false;
  recording->launch = json_incref(record->json);
  recording->launch_count++;
  recording->device_prints_pieces |= flag_field(record->json, "printed_pieces");
  g_array_sort(recording->outcomes, compare_keys);
  return true;
}

static bool take_report(Recording *recording, const Record *record) {
  json_decref(recording->report);
  recording->report = payload_json(record);
  return json_is_object(recording->report);
}

static bool take_status(Recording *recording, const Record *record) {
  recording->status = (int)number_field(record->json, "exit");
  return recording->has_status = true;
}

static bool take_output(Recording *recording, const Record *record) {
  g_bytes_unref(recording->output);
  recording->output = g_bytes_new(record->payload, record->size);
  return true;
}

static bool take_arguments(Recording *recording, const Record *record) {
  g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(g_free);
  for (size_t at = 0; at < record->size; at += strlen(words->pdata[words->len - 1]) + 1)
    g_ptr_array_add(words,
                    g_strndup((const char *)record->payload + at,
                              strnlen((const char *)record->payload + at, record->size - at)));
  if (recording->arguments) return false;
  recording->arguments = g_steal_pointer(&words);
  return true;
}

static bool take_executable(Recording *recording, const Record *record) {
  g_free(recording->executable);
  recording->executable = g_strndup((const char *)record->payload, record->size);
  return true;
}

static bool take_end(Recording *recording, const Record *record) {
  if (!recording->has_status) recording->status = (int)number_field(record->json, "exit");
  return recording->is_complete = true;
}

/* A kind of record that a later version added is skipped, unless it says that it is needed. */
static bool take(Recording *recording, const Record *record) {
  static const struct {
    const char *type;
    Handler *handler;
  } handlers[] = {{"data", take_data},           {"writers", take_writers},
                  {"buffer", take_buffer},       {"free", take_free},
                  {"begin", take_begin},         {"kernel", take_kernel},
                  {"launch", take_launch},       {"atomics", take_atomics},
                  {"device", take_device},       {"types", take_types},
                  {"report", take_report},       {"status", take_status},
                  {"output", take_output},       {"end", take_end},
                  {"arguments", take_arguments}, {"executable", take_executable},
                  {"printed", take_printed}};
  for (size_t i = 0; i < COUNT_OF(handlers); i++)
    if (field_is(record->json, "record", handlers[i].type))
      return !recording->is_complete && handlers[i].handler(recording, record);
  if (flag_field(record->json, "needed"))
    recording->problem = g_strdup("holds a kind of record that is newer than this cuemu; update "
                                  "cuemu, or record again with this one");
  return *text_field(record->json, "record");
}

/* Stops reading. The rest of the file is read first, because a wrong checksum at its end is a
 * better explanation than the bad record that the damage caused. */
static bool give_up(Recording *recording, const char *problem) {
  for (char rest[BUFSIZ]; recording->is_file && !recording->container_problem;)
    if (!fread(rest, 1, sizeof rest, recording->in)) break;
  if (!recording->problem)
    recording->problem =
        g_strdup(recording->container_problem ? recording->container_problem : problem);
  return false;
}

/* Grows as the bytes arrive, so that a wrong size costs nothing. */
static bool read_payload(FILE *in, uint64_t size, GByteArray *payload) {
  g_byte_array_set_size(payload, 0);
  for (size_t done = 0, count; done < size; done += count) {
    count = smaller(size - done, LARGEST_PIECE);
    g_byte_array_set_size(payload, done + count);
    if (fread(payload->data + done, 1, count, in) != count) return false;
  }
  return true;
}

static bool read_record(Recording *recording, GByteArray *payload) {
  static char line[LONGEST_LINE];
  if (!fgets(line, sizeof line, recording->in)) return false;
  Record record = {json_loads(line, 0, NULL), NULL, 0};
  uint64_t size = number_field(record.json, "bytes");
  if (!record.json || size > LARGEST_PAYLOAD) {
    give_up(recording, "is damaged: a record cannot be read");
  } else if (!read_payload(recording->in, size, payload)) {
    give_up(recording, "is truncated: it ends in the middle");
  } else {
    record.payload = payload->data;
    record.size = size;
    if (!take(recording, &record))
      give_up(recording, "is damaged: its records do not fit together");
  }
  json_decref(record.json);
  return !recording->problem;
}

static void forget_launch(Recording *recording) {
  for (guint i = 0; i < recording->touched_buffers->len; i++) {
    Buffer *buffer = recording->touched_buffers->pdata[i];
    for (guint at = 0; at < buffer->touched->len; at++) {
      Chunk *chunk = (Chunk *)buffer_chunk(buffer, g_array_index(buffer->touched, uint64_t, at));
      spool_drop(&chunk->before);
      spool_drop(&chunk->writers);
      *chunk = (Chunk){.now = chunk->now};
    }
    g_array_set_size(buffer->touched, 0);
  }
  g_ptr_array_set_size(recording->touched_buffers, 0);
  g_array_set_size(recording->outcomes, 0);
  g_string_truncate(recording->printed, 0);
  json_array_clear(recording->kernels);
  json_decref(recording->launch);
  recording->launch = NULL;
}

bool recording_next(Recording *recording) {
  forget_launch(recording);
  g_autoptr(GByteArray) payload = g_byte_array_sized_new(RECORD_CHUNK);
  while (!recording->problem && read_record(recording, payload))
    if (recording->launch) return true;
  if (!recording->is_complete || recording->container_problem)
    give_up(recording, "is truncated: it has no end");
  return false;
}

static Recording *recording_new(bool keeps_memory) {
  Recording *recording = g_new(Recording, 1);
  *recording = (Recording){.types = types_new(),
                           .buffers = g_tree_new(compare_keys),
                           .by_address = g_tree_new(compare_keys),
                           .kernels = json_array(),
                           .outcomes = g_array_new(false, false, sizeof(Outcome)),
                           .printed = g_string_new(""),
                           .output = g_bytes_new("", 0),
                           .keeps_memory = keeps_memory,
                           .touched_buffers = g_ptr_array_new()};
  return recording;
}

Recording *recording_of_stream(FILE *stream, bool keeps_memory) {
  Recording *recording = recording_new(keeps_memory);
  recording->in = stream;
  return recording;
}

Recording *recording_of_file(FILE *file, bool keeps_memory) {
  Recording *recording = recording_new(keeps_memory);
  recording->is_file = true;
  recording->in = container_read(file, &recording->container_problem);
  char line[64];
  bool is_ours = fgets(line, sizeof line, recording->in) && g_str_has_prefix(line, RECORDING_MAGIC);
  unsigned long format = is_ours ? strtoul(line + strlen(RECORDING_MAGIC), NULL, 10) : 0;
  if (!format)
    give_up(recording, "is not a cuemu recording");
  else if (format > RECORDING_FORMAT)
    recording->problem =
        g_strdup_printf("is in format %lu, which is newer than this cuemu's format "
                        "%d; update cuemu, or record again with this one",
                        format, RECORDING_FORMAT);
  return recording;
}

Recording *recording_open(const char *path, bool keeps_memory) {
  /* It is read twice, and opening a pipe would wait. */
  if (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR))
    emu_fail("'%s' is not an ordinary file", path);
  FILE *file = fopen(path, "re");
  if (!file) emu_fail("cannot read '%s': %s", path, g_strerror(errno));
  return recording_of_file(file, keeps_memory);
}

void recording_free(Recording *recording) {
  forget_launch(recording);
  for (GTreeNode *first; (first = g_tree_node_first(recording->buffers));)
    remove_buffer(recording, g_tree_node_value(first));
  g_tree_unref(recording->buffers);
  g_tree_unref(recording->by_address);
  g_ptr_array_unref(recording->touched_buffers);
  g_array_unref(recording->outcomes);
  g_bytes_unref(recording->output);
  g_string_free(recording->printed, true);
  if (recording->arguments) g_ptr_array_unref(recording->arguments);
  types_free(recording->types);
  json_decref(recording->kernels);
  json_decref(recording->device);
  json_decref(recording->report);
  fclose(recording->in);
  g_free(recording->executable);
  g_free(recording->problem);
  g_free(recording);
}

bool recording_is_emulated(const Recording *recording) {
  return field_is(recording->device, "side", "cpu");
}

const json_t *first_kernel(const Recording *recording) {
  return json_array_get(recording->kernels, 0);
}

const json_t *writer_site(const Recording *recording, uint64_t writer) {
  return json_array_get(json_object_get(recording->launch, "sites"),
                        ((writer & ~WRITER_TAINTED) >> WRITER_SITE_SHIFT) - 1);
}

Buffer *buffer_at(const Recording *recording, uint64_t address) {
  GTreeNode *after = g_tree_upper_bound(recording->by_address, &address);
  GTreeNode *node = after ? g_tree_node_previous(after) : g_tree_node_last(recording->by_address);
  Buffer *buffer = node ? g_tree_node_value(node) : NULL;
  return buffer && address - buffer->address <= buffer->size ? buffer : NULL;
}

Buffer *buffer_after(const Recording *recording, uint64_t address) {
  GTreeNode *after = g_tree_upper_bound(recording->by_address, &address);
  return after ? g_tree_node_value(after) : NULL;
}

const Chunk *buffer_chunk(const Buffer *buffer, uint64_t index) {
  static const Chunk zeros;
  const Chunk *chunk = g_hash_table_lookup(buffer->chunks, GSIZE_TO_POINTER(index));
  return chunk ? chunk : &zeros;
}
