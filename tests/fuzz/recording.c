#include "tools/compare/comparison.h"
#include <string.h>

static FILE *open_bytes(const void *bytes, size_t size) {
  return fmemopen((void *)bytes, size, "r");
}

static void compare(Recording *theirs, Recording *ours) {
  static FILE *nowhere;
  if (!nowhere) nowhere = fopen("/dev/null", "w");
  Comparison comparison = {
      .sides = {ours, theirs},
      .our_name = "ours",
      .their_name = "theirs",
      .resync = true,
      /* These sides have no files that a search among launches could open again. */
      .matching.replayed = UINT32_MAX,
      .patches = nowhere};
  compare_launches(&comparison);
  compare_endings(&comparison);
  json_t *verdict = verdict_json(&comparison);
  verdict_print(verdict, nowhere);
  json_decref(verdict);
  json_decref(comparison.differences);
  json_decref(comparison.excused);
  json_decref(comparison.worst);
  g_hash_table_unref(comparison.our_kernels);
  recording_free(ours);
  recording_free(theirs);
}

/* A file's checksum would stop nearly every mutation, so the input is also taken for the bare
 * records of two sides, with a recording's first line between them. */
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
  static const char mark[] = RECORDING_MAGIC "1\n";
  if (!size) return 0;
  Recording *file = recording_of_file(open_bytes(bytes, size), true);
  while (recording_next(file)) continue;
  recording_free(file);
  const uint8_t *middle = memmem(bytes + 1, size - 1, mark, strlen(mark));
  if (!middle) return 0;
  const uint8_t *second = middle + strlen(mark);
  size_t first_size = middle - bytes, second_size = bytes + size - second;
  if (second_size)
    compare(recording_of_stream(open_bytes(bytes, first_size), true),
            recording_of_stream(open_bytes(second, second_size), true));
  return 0;
}
