/* access.h: what the files that write loads and stores share. */
#ifndef CUEMU_VECTORS_ACCESS_H
#define CUEMU_VECTORS_ACCESS_H
#include "compiler/vectors/emit.h"

typedef struct {
  Value instruction, pointer;
  Type element;
  unsigned stride;                    /* in elements; 0 unless it is short */
  Value base;                         /* where lane 0 points, once the stride is certain */
  Value fields[LONGEST_SHORT_STRIDE]; /* stores that are done together; see find_fields */
} Access;

/* A way to carry an access out. Returns what it loads. */
typedef Value Way(Emitter *emitter, const Access *access);

/* Whether processors have masked accesses and gathers for elements of this type. */
static inline bool is_maskable(Type type) { return is_whole_bytes(type) && size_of(type) >= 4; }

/* memory.c: builds both ways, and a branch on `condition` that chooses between them. */
Value either_way(Emitter *emitter, const Access *access, Value condition, Way *then,
                 Way *otherwise);
/* Calls a masked intrinsic. `alignment_at` is the position of the alignment operand that LLVM needs
 * before version 22. */
Value build_masked(const char *name, Value *arguments, unsigned count, unsigned alignment_at,
                   Type *overloads);
/* The address that lane 0 would use, computed from an active lane, since lane 0 may be idle. */
Value strided_base(Emitter *emitter, Value pointer, int64_t stride);

/* prefetch.c: for an access with a base. */
void prefetch_ahead(const Emitter *emitter, const Access *access);

/* gathers.c */
Way access_by_lane, access_scattered;

#endif
