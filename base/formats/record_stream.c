#include "base/formats/record_stream.h"
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LANES = 4, STRIPE = LANES * sizeof(uint64_t) };

static FILE *out;

static void give_up(const char *what) {
  perror(what);
  _exit(2);
}

int record_take_descriptor(const char *variable) {
  const char *text = getenv(variable);
  if (!text) return -1;
  int descriptor = (int)strtol(text, NULL, 10);
  unsetenv(variable);
  return fcntl(descriptor, F_SETFD, FD_CLOEXEC) == 0 ? descriptor : -1;
}

bool record_stream_open(void) {
  int descriptor = record_take_descriptor(RECORD_TO);
  out = descriptor < 0 ? NULL : fdopen(descriptor, "w");
  return out != NULL;
}

void record_flush(void) {
  if (fflush(out) != 0 || ferror(out)) give_up("cuemu: error: cannot write the recording");
}

void record_open(const char *type) { fprintf(out, "{\"record\":\"%s\"", type); }

void record_number(const char *key, uint64_t number) {
  fprintf(out, ",\"%s\":%" PRIu64, key, number);
}

void record_text(const char *key, const char *text) {
  fprintf(out, ",\"%s\":\"", key);
  for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
    if (*at < ' ' || *at > '~' || *at == '"' || *at == '\\')
      fprintf(out, "\\u%04x", *at);
    else
      fputc(*at, out);
  }
  fputc('"', out);
}

void record_triple(const char *key, unsigned x, unsigned y, unsigned z) {
  fprintf(out, ",\"%s\":[%u,%u,%u]", key, x, y, z);
}

void record_json(const char *key, const char *json) { fprintf(out, ",\"%s\":%s", key, json); }

void record_close(void) { fputs("}\n", out); }

void record_close_with(const void *payload, size_t size) {
  record_number("bytes", size);
  record_close();
  fwrite(payload, 1, size, out);
}

static uint64_t absorb(uint64_t state, uint64_t word) {
  state = (state ^ word) * 0x9e3779b97f4a7c15U;
  return (state ^ state >> 32) * 0xd1342543de82ef95U;
}

/* Only tells whether a chunk has changed. Zeros give zero, which is how a buffer starts. */
static uint64_t hash_of(const char *bytes, size_t size) {
  uint64_t lanes[LANES] = {0}, words[LANES], hash = 0;
  size_t at = 0;
  for (; at + STRIPE <= size; at += STRIPE) {
    memcpy(words, bytes + at, STRIPE);
    for (int i = 0; i < LANES; i++) lanes[i] = absorb(lanes[i], words[i]);
  }
  memset(words, 0, STRIPE);
  memcpy(words, bytes + at, size - at);
  for (int i = 0; i < LANES; i++) hash = absorb(hash, absorb(lanes[i], words[i]));
  return hash;
}

RecordedBuffer record_new_buffer(const char *kind, uint64_t address, uint64_t size) {
  static uint64_t count;
  RecordedBuffer buffer = {count++, address, size,
                           calloc(size / RECORD_CHUNK + 1, sizeof(uint64_t))};
  if (!buffer.hashes) give_up("cuemu: error: cannot record a buffer");
  record_open("buffer");
  record_number("id", buffer.id);
  record_text("kind", kind);
  record_number("address", address);
  record_number("size", size);
  return buffer;
}

void record_free_buffer(RecordedBuffer *buffer) {
  record_open("free");
  record_number("id", buffer->id);
  record_close();
  free(buffer->hashes);
  buffer->hashes = NULL;
}

void record_contents(RecordedBuffer *buffer, uint64_t offset, const char *bytes, uint64_t size) {
  for (uint64_t at = 0; at < size; at += RECORD_CHUNK) {
    size_t count = size - at < RECORD_CHUNK ? size - at : RECORD_CHUNK;
    uint64_t hash = hash_of(bytes + at, count),
             *known = &buffer->hashes[(offset + at) / RECORD_CHUNK];
    if (hash == *known) continue;
    *known = hash;
    record_open("data");
    record_number("id", buffer->id);
    record_number("offset", offset + at);
    record_close_with(bytes + at, count);
  }
}
