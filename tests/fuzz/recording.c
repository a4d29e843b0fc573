#include "tools/compare/recording.h"

/* A file's checksum would stop nearly every mutation, so bare records are tried too. */
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
  for (int bare = 0; size && bare < 2; bare++) {
    Recording *recording =
        (bare ? recording_of_stream : recording_of_file)(fmemopen((void *)bytes, size, "r"), true);
    while (recording_next(recording)) {
    }
    recording_free(recording);
  }
  return 0;
}
