/* The driver API's calls for making, choosing and destroying contexts. */
#include "runtime/driver/driver.h"
#include "runtime/memory/memory.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Context *created; /* never freed, since other threads' stacks may still name them */

Context *context_numbered(unsigned number) {
  if (number < MAX_DEVICES) return context_primary(number);
  HOLD(&lock);
  for (Context *context = created; context; context = context->next)
    if (context->number == number && context->is_active) return context;
  return NULL;
}

static cudaError_t check_exists(const Context *context) {
  HOLD(&lock);
  const Context *known = created;
  while (known && known != context) known = known->next;
  REQUIRE(known ||
              (uintptr_t)context - (uintptr_t)context_primary(0) < MAX_DEVICES * sizeof *context,
          CUDA_ERROR_INVALID_CONTEXT, "the context was never created");
  REQUIRE(!known || known->is_active, CUDA_ERROR_CONTEXT_IS_DESTROYED,
          "the context has been destroyed");
  return cudaSuccess;
}

cudaError_t context_device(const Context *context, int *device) {
  TRY(check_exists(context));
  *device = (int)(context->number % MAX_DEVICES);
  return cudaSuccess;
}

cudaError_t driver_check_initialised(void) {
  TRY(api_check_caller());
  REQUIRE(cuda_is_initialised, CUDA_ERROR_NOT_INITIALIZED, "call cuInit first");
  return cudaSuccess;
}

cudaError_t driver_check_context(void) {
  TRY(driver_check_initialised());
  REQUIRE(context_current(), CUDA_ERROR_INVALID_CONTEXT, "this thread has no current context");
  REQUIRE(context_current()->is_active, CUDA_ERROR_CONTEXT_IS_DESTROYED,
          "the current context has been destroyed");
  return cudaSuccess;
}

CUresult cuInit(unsigned flags) {
  API_SCOPE(true);
  REQUIRE_FLAGS(flags, 0);
  TRY(device_check_any());
  cuda_is_initialised = true;
  return CUDA_SUCCESS;
}

/* ---- The stack ---- */

CUresult cuCtxPushCurrent(CUcontext context) {
  DRIVER_ENTER();
  TRY(check_exists(context));
  context_push(context);
  return CUDA_SUCCESS;
}

CUresult cuCtxPopCurrent(CUcontext *context) {
  DRIVER_ENTER();
  REQUIRE(context_current(), CUDA_ERROR_INVALID_CONTEXT, "this thread has no current context");
  if (context) *context = context_current();
  context_pop();
  return CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext context) {
  DRIVER_ENTER();
  if (!context) return context_current() ? cuCtxPopCurrent(NULL) : CUDA_SUCCESS;
  TRY(check_exists(context));
  context_replace_current(context);
  return CUDA_SUCCESS;
}

CUresult cuCtxGetCurrent(CUcontext *context) {
  DRIVER_ENTER();
  REQUIRE_POINTER(context);
  *context = context_current();
  return CUDA_SUCCESS;
}

/* ---- Contexts of the program's own ---- */

CUresult cuCtxCreate(CUcontext *context, CUctxCreateParams *parameters, unsigned flags,
                     CUdevice device) {
  DRIVER_ENTER();
  REQUIRE_POINTER(context);
  REQUIRE_FLAGS(flags, CU_CTX_FLAGS_MASK);
  TRY(device_check_number(device));
  TRY(api_device_status());
  if (parameters && (parameters->numExecAffinityParams || parameters->cigParams))
    emu_fail("cuCtxCreate: execution affinity and graphics contexts are not supported");
  *context = emu_alloc(sizeof **context);
  pthread_mutex_lock(&lock);
  unsigned serial = created ? created->number / MAX_DEVICES + 1 : 1;
  **context = (Context){serial * MAX_DEVICES + device, flags, 1, true, .next = created};
  created = *context;
  pthread_mutex_unlock(&lock);
  return cuCtxPushCurrent(*context);
}

static bool is_last_context(void) {
  HOLD(&lock);
  for (const Context *context = created; context; context = context->next)
    if (context->is_active) return false;
  for (int device = 0; device < MAX_DEVICES; device++)
    if (context_primary(device)->is_active) return false;
  return true;
}

CUresult cuCtxDestroy(CUcontext context) {
  DRIVER_ENTER();
  int device;
  TRY(context_device(context, &device));
  REQUIRE(!context_is_primary(context), CUDA_ERROR_INVALID_CONTEXT,
          "a primary context ends with cuDevicePrimaryCtxRelease");
  device_wait(device);
  memory_free_context(context->number);
  context->is_active = false;
  if (context_current() == context) context_pop();
  if (is_last_context()) device_reset(device);
  return CUDA_SUCCESS;
}

/* Changes the context's reference count, and returns the new count. */
static unsigned add_users(Context *context, int change) {
  HOLD(&lock);
  return context->users += change;
}

CUresult cuCtxAttach(CUcontext *context, unsigned flags) {
  DRIVER_BEGIN();
  REQUIRE_FLAGS(flags, 0);
  TRY(cuCtxGetCurrent(context));
  add_users(*context, 1);
  return CUDA_SUCCESS;
}

CUresult cuCtxDetach(CUcontext context) {
  DRIVER_ENTER();
  TRY(check_exists(context));
  return add_users(context, -1) ? CUDA_SUCCESS : cuCtxDestroy(context);
}

CUresult cuCtxGetFlags(unsigned *flags) {
  DRIVER_BEGIN();
  REQUIRE_POINTER(flags);
  *flags = context_is_primary(context_current()) ? device_flags(device_current())
                                                 : context_current()->flags;
  return CUDA_SUCCESS;
}

CUresult cuCtxGetId(CUcontext context, unsigned long long *id) {
  DRIVER_ENTER();
  REQUIRE_POINTER(id);
  TRY(context ? check_exists(context) : driver_check_context());
  *id = (context ? context : context_current())->number + 1;
  return CUDA_SUCCESS;
}

/* ---- Primary contexts ---- */

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) {
  DRIVER_ENTER();
  REQUIRE_POINTER(context);
  TRY(device_check_number(device));
  *context = context_primary(device);
  add_users(*context, 1);
  (*context)->is_active = true;
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxReset(CUdevice device) {
  DRIVER_ENTER();
  TRY(device_check_number(device));
  device_reset(device);
  context_primary(device)->is_active = false;
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRelease(CUdevice device) {
  DRIVER_ENTER();
  TRY(device_check_number(device));
  REQUIRE(add_users(context_primary(device), 0), CUDA_ERROR_INVALID_CONTEXT,
          "the context was not retained");
  if (add_users(context_primary(device), -1) || context_primary(device)->is_held_by_runtime)
    return CUDA_SUCCESS;
  return cuDevicePrimaryCtxReset(device);
}

CUresult cuDevicePrimaryCtxGetState(CUdevice device, unsigned *flags, int *is_active) {
  DRIVER_ENTER();
  REQUIRE_POINTER(flags);
  REQUIRE_POINTER(is_active);
  TRY(device_check_number(device));
  *flags = device_flags(device);
  *is_active = context_primary(device)->is_active;
  return CUDA_SUCCESS;
}
