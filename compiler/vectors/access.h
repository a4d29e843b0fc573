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

/* Processors have masked accesses and gathers for these only. */
static inline bool is_maskable(Type type) { return is_whole_bytes(type) && size_of(type) >= 4; }

/* memory.c */
Value either_way(Emitter *emitter, const Access *access, Value condition, Way *then,
                 Way *otherwise);
/* `alignment_at` is where LLVM 19 wants that operand. */
Value build_masked(const char *name, Value *arguments, unsigned count, unsigned alignment_at,
                   Type *overloads);
/* Where lane 0 would point, judging by the lanes that are active. */
Value strided_base(Emitter *emitter, Value pointer, int64_t stride);

/* prefetch.c: for an access with a base. */
void prefetch_ahead(const Emitter *emitter, const Access *access);

/* gathers.c */
Way access_by_lane, access_scattered;

#endif
