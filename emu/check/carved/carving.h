/* carving.h: what the files of this folder share. See carved.h. */
#ifndef CUEMU_CHECK_CARVED_CARVING_H
#define CUEMU_CHECK_CARVED_CARVING_H
#include "emu/check/carved/carved.h"

/* One name for a place in a buffer. The buffer's own name is a carve too, and has no parent. */
typedef struct {
  const CuemuVariable *variable;
  const char *start;      /* a position; see position_in */
  uint32_t site;          /* where the name was given */
  uint8_t parent, buffer; /* the carve that it was computed from, and the first of that chain */
  bool is_interior;       /* it is used with negative indices, so no array starts there */
} Carve;

typedef struct {
  uint32_t site; /* 0 if the write is unknown */
  uint32_t call; /* the site of the innermost call that was in progress, or 0 */
  uint16_t thread;
  uint8_t size;
  uint8_t owner; /* what the write left in its cells */
} Write;

/* One write that replaced the value of another. */
typedef struct {
  Write write, victim;
  bool is_read_by_writer, is_read_by_victim;
} Clobber;

/* What is known about a byte that was accessed through two carves. */
typedef struct {
  Clobber clobber; /* valid while the byte's cell has OWNER_CLOBBERED */
  /* The last access to it through another carve than its owner, for naming the arrays of a race. */
  uint64_t crossed_in; /* the value of Carving.blocks_begun */
  uint32_t crossing_site;
  uint8_t crossing_carve, crossed_carve;
} Crossing;

/* A clobbered value that its victim went on to read. */
typedef struct {
  Clobber clobber;
  const char *position;
  uint32_t read_site; /* 0 for two writes that race */
  uint16_t reader;
  bool is_reported;
} Overlap;

enum { SAVED_CARVES = 16, MAX_OVERLAPS = 16, REMEMBERED_SITES = 64 };

typedef struct {
  uint32_t launch, site; /* `launch` is the serial of its task */
  const CuemuVariable *variable;
  const char *start;
} SiteCarve;

typedef struct {
  uint32_t count;
  struct {
    const char *pointer;
    uint32_t carve;
  } items[SAVED_CARVES];
} SavedCarves;

typedef struct {
  CuemuCarving fast;
  CarvingBlock block;
  uint64_t blocks_begun;
  uint32_t carve_count; /* with carve 0; 0 until the block names a buffer */
  Carve carves[MAX_CARVES];
  /* A bit for each carve that this one has exchanged a value with on purpose. */
  uint32_t partners[MAX_CARVES];
  uint32_t overlap_count;
  Overlap overlaps[MAX_OVERLAPS];
  Crossing *crossings; /* by offset in the segment */
  uint32_t capacity;   /* of `crossings` and `fast.owners` */
  struct Line *lines;  /* the cells of local and global buffers */
  size_t line_count, line_slots;
  /* The carve that a site used last in this launch, for naming the arrays of a race between blocks.
   * A site's entry is its number modulo the length. */
  SiteCarve site_carves[REMEMBERED_SITES];
  CarvedArrays arrays;
  SavedCarves *saved; /* by thread */
} Carving;

static inline Carving *running_carving(void) { return (Carving *)cuemu_now.carving; }
static inline const Carve *carve_of(const Carving *carving, uint8_t owner) {
  return &carving->carves[owner & OWNER_CARVE];
}
static inline const CuemuSite *carving_site(const Carving *carving, uint32_t site) {
  return &carving->block.launch->module->sites[site];
}
static inline const CuemuVariable *buffer_of(const Carving *carving, const Carve *carve) {
  return carving->carves[carve->buffer].variable;
}
static inline bool is_in_shared(const CuemuVariable *buffer) {
  return buffer->kind == VARIABLE_SHARED || buffer->kind == VARIABLE_DYNAMIC_SHARED;
}
/* Each thread has its own copy of a local buffer. So that one carve serves them all, a position in
 * one counts from the thread's stack. Any other position is the address itself. */
static inline const char *position_in(const CuemuVariable *buffer, const char *address) {
  return buffer->kind == VARIABLE_LOCAL
             ? (const char *)((uintptr_t)address - (uintptr_t)cuemu_now.thread->stack_limit)
             : address;
}
static inline uint32_t site_in_stamp(Stamp stamp) { return stamp & (CUEMU_MAX_SITES - 1); }
static inline uint32_t thread_in_stamp(Stamp stamp) {
  return (stamp & STAMP_THREADS) >> STAMP_THREAD_SHIFT;
}

/* cells.c */
/* Of `count` bytes in a row. */
typedef struct {
  uint8_t *owners;
  uint32_t count;
} Cells;
/* The count is 0 if the byte has no cell. With `adds`, it gets one, and other cells may move. */
Cells cells_at(Carving *carving, const char *address, bool adds);
/* NULL if the byte has none. With `adds`, a byte that has a cell gets one. */
Crossing *crossing_of(Carving *carving, const char *address, bool adds);
void cells_forget(Carving *carving, const char *start, uint64_t size);
void cells_clear(Carving *carving);
void cells_free(Carving *carving);

/* array_list.c */
void list_arrays(Carving *carving);

/* carves.c */
/* Two extern __shared__ names are one buffer. */
bool are_of_one_buffer(const Carving *carving, const Carve *a, const Carve *b);
bool descends_from(const Carving *carving, const Carve *carve, const Carve *ancestor);
/* Whether both are names for the same array. */
bool are_synonyms(const Carving *carving, const Carve *a, const Carve *b);
/* Whether a third array starts at the same place as `carve`, as when a buffer is carved anew. */
bool has_rival(const Carving *carving, const Carve *carve);

/* owners.c */
/* NULL unless the byte has been accessed through two carves. */
const Crossing *crossing_at(Carving *carving, const char *address);

/* overlap_rule.c */
/* Whether, by all that the block has shown so far, the two may be meant as separate arrays. */
bool may_be_separate(const Carving *carving, const Carve *a, const Carve *b);
/* Takes note of the overlap, and reports it as soon as it is certain. */
void overlap_found(Carving *carving, Overlap overlap);
void overlap_is_certain(Carving *carving, Overlap overlap);
/* `a` and `b` are owners. */
bool overlap_is_reported(const Carving *carving, uint8_t a, uint8_t b);
/* Whether one has read a value that the other wrote, with no overlap to explain it. */
bool are_partners(const Carving *carving, const Carve *a, const Carve *b);
/* Whether one function has carved both from the same pointer. */
bool are_siblings(const Carving *carving, const Carve *a, const Carve *b);
void overlaps_decide(Carving *carving);

/* overlap_report.c */
void overlap_report(const Carving *carving, const Overlap *overlap, Severity severity);
/* "'tile[64]' is where 'weights[0]' starts". `size` is that of an access. */
Phrase overlap_phrase(const Carve *a, const Carve *b, uint32_t size);

#endif
