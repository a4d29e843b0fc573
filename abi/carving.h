/* carving.h: what compiled code and the checker agree on about arrays carved from one buffer.
 *
 * In a kernel that carves, each pointer is accompanied by a carve: the number, within the block, of
 * the name that it was reached through. Carve 0 stands for a pointer whose name is unknown. Each
 * byte of shared memory has an owner cell, which says through which carve it was written last.
 *
 *        7        6       5     4 .. 0
 *    clobbered   read    fill    carve                                                           */
#ifndef CUEMU_CARVING_H
#define CUEMU_CARVING_H
#include "abi/abi.h"

enum {
  MAX_CARVES = 32,
  OWNER_CARVE = MAX_CARVES - 1,
  OWNER_FILL = 0x20,     /* the value is the same in every thread, as when an array is cleared */
  OWNER_READ = 0x40,     /* the value has been read */
  OWNER_CLOBBERED = 0x80 /* the value replaced one that was written through another carve */
};

/* The part of a block's carves that compiled code reads. */
typedef struct CuemuCarving {
  uint8_t *owners;      /* by offset in the segment */
  uint32_t owner_count; /* 0 until the block names a shared buffer */
  uint32_t read_carves; /* a bit for each carve that has read a value of its own */
} CuemuCarving;

/* Returns the carve of a whole buffer, which starts at `start`. */
uint32_t cuemu_carve_buffer(const char *start, uint32_t variable);
/* The program gives `start` the name of the site's variable. It has computed it from `from`, whose
 * carve is `parent`, with an offset that is the same in every thread. Returns its carve. */
uint32_t cuemu_carve(const char *start, const char *from, uint32_t parent, uint32_t site);
/* These keep a pointer's carve while the pointer is passed, returned or held in memory. */
void cuemu_carve_save(const char *pointer, uint32_t carve);
uint32_t cuemu_carve_find(const char *pointer);
/* Before an access that the hooks of emu/inline/carved.c have not accepted. `owner` is the carve,
 * with OWNER_FILL if that applies. */
void cuemu_carved_access(const char *address, uint64_t size, uint32_t owner, uint32_t site);

#endif
