/* driver.h: how every function of the driver API begins. Most of them call their counterpart in the
 * runtime API. */
#ifndef CUEMU_RUNTIME_DRIVER_H
#define CUEMU_RUNTIME_DRIVER_H
#include "cuda.h"
#include "runtime/core/api.h"
#include "runtime/core/context.h"

cudaError_t driver_check_initialised(void);
cudaError_t driver_check_context(void);
/* NULL if that context has been destroyed. */
Context *context_numbered(unsigned number);
cudaError_t context_device(const Context *context, int *device);
cudaError_t driver_convert_box(const CUDA_MEMCPY3D *copy, cudaMemcpy3DParms *box);

/* DRIVER_ENTER begins a call that needs only cuInit. DRIVER_BEGIN begins one that needs a current
 * context and a device that has not failed. */
#define DRIVER_ENTER()                                                                             \
  API_SCOPE(true);                                                                                 \
  TRY(driver_check_initialised())
#define DRIVER_BEGIN()                                                                             \
  API_SCOPE(true);                                                                                 \
  TRY(driver_check_context());                                                                     \
  TRY(api_device_status())

/* The whole body of a function that leaves its work to the runtime. */
#define FORWARD(call)                                                                              \
  DRIVER_BEGIN();                                                                                  \
  return (CUresult)(call)

/* The same for one that needs no context. */
#define FORWARD_EARLY(call)                                                                        \
  DRIVER_ENTER();                                                                                  \
  return (CUresult)(call)

static inline void *as_pointer(CUdeviceptr address) { return (void *)(uintptr_t)address; }

#endif
