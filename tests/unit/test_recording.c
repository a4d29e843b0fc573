/* Writing records, and reading them back as a recording. */
#include "tools/recording/recording.h"
#include "tools/recording/fields.h"
#include <criterion/criterion.h>
#include <stdlib.h>
#include <unistd.h>
#include <zstd.h>

#define END "{\"record\":\"end\",\"exit\":3}\n"

static FILE *stream;

static void start_writing(void) {
  stream = tmpfile();
  if (!stream) abort();
  g_setenv(RECORD_TO, g_strdup_printf("%d", dup(fileno(stream))), true);
  cr_assert(record_stream_open());
}

static void write_bare(const char *type) {
  record_open(type);
  record_close();
}

static Recording *read_back(void) {
  write_bare("end");
  record_flush();
  cr_assert_eq(fseek(stream, 0, SEEK_SET), 0);
  return recording_of_stream(stream, true);
}

TestSuite(record_stream, .init = start_writing);

Test(record_stream, text_needs_no_care_from_the_caller) {
  record_open("device");
  record_text("name", "a \"b\"\\\n");
  record_close();
  Recording *recording = read_back();
  cr_assert_not(recording_next(recording));
  cr_assert_str_eq(text_field(recording->device, "name"), "a \"b\"\\\n");
}

Test(record_stream, a_launch_holds_only_the_chunks_that_it_changed) {
  static char memory[2 * RECORD_CHUNK + 8] = {1}, read[RECORD_CHUNK];
  RecordedBuffer written = record_new_buffer("device", 0x1000, sizeof memory);
  record_close();
  record_contents(&written, 0, memory, sizeof memory);
  write_bare("begin");
  memory[sizeof memory - 1] = 42;
  record_contents(&written, 0, memory, sizeof memory);
  write_bare("launch");

  Recording *recording = read_back();
  cr_assert(recording_next(recording));
  const Buffer *buffer = buffer_at(recording, 0x1000);
  cr_assert_eq(buffer->touched->len, 1);
  spool_get(buffer_chunk(buffer, 2)->now, read, sizeof read);
  cr_assert_eq(read[7], 42);
  spool_get(buffer_chunk(buffer, 0)->now, read, sizeof read);
  cr_assert_eq(read[0], 1);
}

Test(record_stream, a_freed_buffer_is_gone) {
  RecordedBuffer first = record_new_buffer("device", 0x1000, 16);
  record_close();
  record_new_buffer("device", 0x2000, 16);
  record_close();
  record_free_buffer(&first);
  Recording *recording = read_back();
  cr_assert_not(recording_next(recording));
  cr_assert_null(buffer_at(recording, 0x1000));
  cr_assert_eq(buffer_at(recording, 0x2008)->address, 0x2000);
}

/* Reads a compressed file of `text` to its end, with `lost` bytes cut off. */
static const Recording *read_file(const char *text, size_t lost) {
  static char packed[1024];
  size_t size = ZSTD_compress(packed, sizeof packed, text, strlen(text), 1);
  Recording *recording = recording_of_file(fmemopen(packed, size - lost, "r"), true);
  while (recording_next(recording)) continue;
  return recording;
}

Test(recording, an_unknown_record_is_skipped_unless_it_is_needed) {
  const Recording *recording =
      read_file(RECORDING_MAGIC "1\n{\"record\":\"new\",\"bytes\":2}\nxy" END, 0);
  cr_assert_null(recording->problem);
  cr_assert_eq(recording->status, 3);
  recording = read_file(RECORDING_MAGIC "1\n{\"record\":\"new\",\"needed\":true}\n" END, 0);
  cr_assert_not_null(strstr(recording->problem, "newer than this cuemu"));
}

Test(recording, a_newer_format_or_another_file_is_refused) {
  cr_assert(g_str_has_prefix(read_file(RECORDING_MAGIC "2\n" END, 0)->problem, "is in format 2"));
  cr_assert_str_eq(read_file("int main() {}\n", 0)->problem, "is not a cuemu recording");
}

Test(recording, a_lost_end_is_noticed) {
  cr_assert_str_eq(read_file(RECORDING_MAGIC "1\n", 0)->problem, "is truncated: it has no end");
  cr_assert_str_eq(read_file(RECORDING_MAGIC "1\n" END, 1)->problem,
                   "is truncated: it ends in the middle");
}

Test(recording, data_for_no_buffer_is_damage) {
  const char *text = RECORDING_MAGIC "1\n{\"record\":\"data\",\"id\":9,\"bytes\":1}\nx" END;
  cr_assert_str_eq(read_file(text, 0)->problem, "is damaged: its records do not fit together");
}
