/* handle.h: which handles are alive, so that a stale or wild one gives an error and no crash. */
#ifndef CUEMU_RUNTIME_HANDLE_H
#define CUEMU_RUNTIME_HANDLE_H
#include "runtime/core/api.h"

typedef enum {
  HANDLE_EVENT,
  HANDLE_POOL,
  HANDLE_GRAPH,
  HANDLE_NODE,
  HANDLE_EXEC,
  HANDLE_PHYSICAL,
  HANDLE_USER_OBJECT,
  HANDLE_GENERATOR,
  HANDLE_BLAS,
  HANDLE_FFT_DESCRIPTOR,
  HANDLE_KIND_COUNT
} HandleKind;

/* A zeroed object, whose address is the handle. */
void *handle_new(HandleKind kind, size_t bytes);
/* Makes the handle invalid. The caller still has to free the object. */
void handle_forget(HandleKind kind, const void *handle);
bool handle_is_alive(HandleKind kind, const void *handle);
cudaError_t handle_check(HandleKind kind, const void *handle);

#endif
