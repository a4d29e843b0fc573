/* context.h: each host thread's stack of contexts, whose top decides its current device.
 *
 * The runtime API uses a device's primary context. A context's number is its device's, plus a
 * multiple of MAX_DEVICES for those that cuCtxCreate made; an allocation records it. */
#ifndef CUEMU_RUNTIME_CONTEXT_H
#define CUEMU_RUNTIME_CONTEXT_H
#include "runtime/api.h"

typedef struct CUctx_st Context;

unsigned context_current_number(void);
/* NULL if it has been destroyed. */
Context *context_numbered(unsigned number);
cudaError_t context_device(const Context *context, int *device);
/* Makes the device's primary context current. */
void context_select_device(int device);
/* A call of the runtime API needs neither cuInit nor a context. */
void context_start_implicitly(void);

#endif
