/* context.h: each host thread's stack of contexts, whose top decides its current device.
 *
 * The runtime API uses a device's primary context, which has the same number as the device. A
 * context from cuCtxCreate has that number plus a multiple of MAX_DEVICES. Each allocation records
 * the number of its context. */
#ifndef CUEMU_RUNTIME_CONTEXT_H
#define CUEMU_RUNTIME_CONTEXT_H
#include "runtime/core/api.h"

typedef struct CUctx_st {
  unsigned number, flags;
  unsigned users;
  atomic_bool is_active, is_held_by_runtime;
  struct CUctx_st *next; /* among those that cuCtxCreate made */
} Context;

/* Set by cuInit, or by the first call of the runtime API. */
extern atomic_bool cuda_is_initialised;

Context *context_primary(int device);
bool context_is_primary(const Context *context);
/* NULL if this thread has none. */
Context *context_current(void);
unsigned context_current_number(void);
void context_push(Context *context);
void context_pop(void);
void context_replace_current(Context *context);
/* Makes the device's primary context current. */
void context_select_device(int device);
/* Initialises CUDA and makes a context current if need be, as every call of the runtime API
 * does. */
void context_start_implicitly(void);

#endif
