/* record_parts.h: what the files of the emulator's recorder share. */
#ifndef CUEMU_RECORD_PARTS_H
#define CUEMU_RECORD_PARTS_H
#include "base/formats/record_stream.h"
#include "emu/execute/tasks/observer.h"

/* record_memory.c. Records the buffers that have come, gone or changed. With a `first_tick` other
 * than 0 it also records who has written them since, and adds those writers' lines to `sites`. */
void record_memory(uint64_t first_tick, json_t *sites);
/* Takes over what the tool sends after a launch: bytes of the other side. */
void record_take_patches(int descriptor);
json_t *record_site(const CuemuSite *site);
json_t *record_dim(CuemuDim dim);
/* Consumes `value`. */
void record_value(const char *key, json_t *value);

/* record_atomics.c */
void record_atomic(const AtomicEvent *atomic);
/* Records and forgets the atomics so far. Returns how far their order can have
 * shown in other memory: "none", "places" or "values". */
const char *record_atomics(void);

#endif
