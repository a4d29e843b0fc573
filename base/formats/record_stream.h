/* record_stream.h: writing the records that docs/recording-format.md describes.
 *
 * The recorders of the emulator and of a real GPU share this. It is copied into bundles and
 * compiled on other machines, so it uses only the C library. It is not thread-safe. */
#ifndef CUEMU_RECORD_STREAM_H
#define CUEMU_RECORD_STREAM_H
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { RECORD_CHUNK = 1 << 16 };

/* The environment variables that name the descriptors of a recorded program. */
#define RECORD_TO "CUEMU_RECORD_FD"
#define PATCHES_FROM "CUEMU_PATCH_FD"

typedef struct {
  uint64_t id, address, size;
  uint64_t *hashes; /* of each chunk, as it was last recorded */
} RecordedBuffer;

/* The descriptor that `variable` names, or -1. The program's children will not see it. */
int record_take_descriptor(const char *variable);
/* False if nobody asked for a recording. */
bool record_stream_open(void);
void record_flush(void);

/* A record is opened, gets its fields, and is closed, with or without a payload. */
void record_open(const char *type);
void record_number(const char *key, uint64_t number);
void record_text(const char *key, const char *text);
void record_triple(const char *key, unsigned x, unsigned y, unsigned z);
void record_json(const char *key, const char *json);
void record_close(void);
void record_close_with(const void *payload, size_t size);

/* Leaves the buffer's record open, for further fields. */
RecordedBuffer record_new_buffer(const char *kind, uint64_t address, uint64_t size);
void record_free_buffer(RecordedBuffer *buffer);
/* Records those chunks of the range that have changed. `offset` is the start of a chunk. */
void record_contents(RecordedBuffer *buffer, uint64_t offset, const char *bytes, uint64_t size);

#endif
