/* recording.h: reading a recording, one launch at a time.
 *
 * After each step it holds the memory as that launch left it, and what the launch changed. Nothing
 * in a file is trusted: a wrong one ends the reading with a `problem`. */
#ifndef CUEMU_RECORDING_RECORDING_H
#define CUEMU_RECORDING_RECORDING_H
#include "tools/recording/spool.h"
#include "tools/recording/types.h"
#include <stdio.h>

#define RECORDING_MAGIC "cuemu-recording "
enum { RECORDING_FORMAT = 1, WRITER_SITE_SHIFT = 44 };
#define WRITER_TAINTED ((uint64_t)1 << 63)

typedef struct {
  Piece now;
  bool is_changed; /* by the current launch; only then is there a `before` */
  Piece before, writers;
  unsigned writer_unit; /* 0 if there are no writers */
} Chunk;

typedef struct Buffer {
  json_t *record;
  uint64_t id, address, size;
  GHashTable *chunks; /* by index; one that is missing is all zeros */
  GArray *touched;    /* the indices of those that the current launch changed or has writers for */

  /* For the comparison's use. */
  struct Buffer *partner;
  bool was_passed; /* both sides passed it and its partner as the same kernel parameter */
  GArray *views;
  uint64_t viewed_in; /* the number of the last launch that could reach it, plus 1 */
  bool is_reordered;  /* it has held an order-dependent difference */
} Buffer;

/* A result that the atomics on `address` could have left in another order: either the value
 * `offer`, which some thread tried to store, or a sum that rounding can move by up to `slack`. */
typedef struct {
  uint64_t address, offer;
  double slack; /* negative for an offer */
} Outcome;

typedef struct {
  char *problem; /* continues the sentence "'FILE' ..." */
  json_t *device, *report;
  Types *types;
  GTree *buffers;    /* the live ones, by id */
  GTree *by_address; /* the same */

  uint64_t launch_count; /* so far, with the current one */
  json_t *launch;        /* NULL before the first, and after the last */
  json_t *kernels;       /* the kernels that the current launch ran */
  GArray *outcomes;      /* sorted by address */
  GString *printed;      /* what its device code printed, if the recording has that */

  /* Known after the last launch. */
  GPtrArray *arguments; /* of the program; NULL if they are not known */
  char *executable;     /* its path, or NULL */
  GBytes *output;
  bool device_prints_pieces; /* some kernel printed less than a whole line at a time */
  bool has_status, is_complete;
  int status; /* the program's own if it `has_status`, else its process's */

  /* Private. */
  FILE *in;
  const char *container_problem;
  bool is_file, keeps_memory, in_launch;
  GPtrArray *touched_buffers;
} Recording;

/* These take the file over. A stream holds bare records, as they come from a running program.
 * Without `keeps_memory` the bytes of buffers are only checked. */
Recording *recording_of_file(FILE *file, bool keeps_memory);
Recording *recording_of_stream(FILE *stream, bool keeps_memory);
/* Exits if the file cannot be opened. */
Recording *recording_open(const char *path, bool keeps_memory);
void recording_free(Recording *recording);

/* False after the last launch, or with a `problem`. */
bool recording_next(Recording *recording);

bool recording_is_emulated(const Recording *recording);
/* Of the current launch; NULL if it has none. */
const json_t *first_kernel(const Recording *recording);
/* A writer identifies the store that last wrote a location. Returns that store's source position in
 * the current launch, or NULL. */
const json_t *writer_site(const Recording *recording, uint64_t writer);
/* The live buffer that `address` is in or just past; else NULL. */
Buffer *buffer_at(const Recording *recording, uint64_t address);
/* The live buffer that begins next after `address`; else NULL. */
Buffer *buffer_after(const Recording *recording, uint64_t address);
/* Never NULL. */
const Chunk *buffer_chunk(const Buffer *buffer, uint64_t index);

#endif
