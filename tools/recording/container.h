/* container.h: a recording as a file: one gzip or zstd stream, with that format's checksum. */
#ifndef CUEMU_RECORDING_CONTAINER_H
#define CUEMU_RECORDING_CONTAINER_H
#include <stdbool.h>
#include <stdio.h>

/* Takes `file` over, and returns its uncompressed bytes. When those end early or are wrong, reading
 * fails and `*problem` says why. */
FILE *container_read(FILE *file, const char **problem);

/* A file that takes the place of `path` once it is whole. These exit on failure. */
typedef struct Draft Draft;
Draft *draft_new(const char *path, bool compressed);
void draft_write(Draft *draft, const void *bytes, size_t size);
void draft_finish(Draft *draft, int mode);

#endif
