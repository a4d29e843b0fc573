/* The driver API's functions, by name. */
#include "runtime/driver/driver.h"
#include <limits.h>
#include <string.h>

typedef struct {
  const char *name;
  void *address;
} Entry;

#define CUEMU_PER_THREAD(name, suffix) extern char name##suffix[];
#include "cuemu/per_thread.def"
#undef CUEMU_PER_THREAD

static const Entry per_thread_entries[] = {
#define CUEMU_PER_THREAD(name, suffix) {#name, name##suffix},
#include "cuemu/per_thread.def"
    {0}};

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
static const Entry entries[] = {
#define DRIVER_FUNCTION(name) {#name, (void *)(name)},
#include "driver_functions.def" /* which the build collects from the headers */
#define CUEMU_UNSUPPORTED(name, feature) DRIVER_FUNCTION(name)
#include "cuemu/driver_unsupported.def"
    {0}};

/* ---- Other versions of a function, which have other parameters ---- */

#undef cuCtxCreate_v2
CUresult cuCtxCreate_v2(CUcontext *context, unsigned flags, CUdevice device) {
  FORWARD_EARLY(cuCtxCreate(context, NULL, flags, device));
}

CUresult cuCtxGetDevice_v2(CUdevice *device, CUcontext context) {
  DRIVER_ENTER();
  REQUIRE_POINTER(device);
  return context ? (CUresult)context_device(context, device) : cuCtxGetDevice(device);
}

CUresult cuCtxSynchronize_v2(CUcontext context) {
  DRIVER_ENTER();
  if (context) TRY(cuCtxPushCurrent(context));
  CUresult result = cuCtxSynchronize();
  if (context) cuCtxPopCurrent(NULL);
  return result;
}

CUresult cuStreamGetCtx_v2(CUstream stream, CUcontext *context, void **green_context) {
  if (green_context) *green_context = NULL;
  FORWARD_EARLY(cuStreamGetCtx(stream, context));
}

/* Each had other parameters before that version. Loaders ask for every version of every function,
 * so only a call of such a one ends the run. */
#define CHANGES(X)                                                                                 \
  X(cuCtxCreate, 12050)                                                                            \
  X(cuGetProcAddress, 12000)                                                                       \
  X(cuGraphAddDependencies, 12030)                                                                 \
  X(cuGraphAddKernelNode, 12000)                                                                   \
  X(cuGraphExecUpdate, 12000)                                                                      \
  X(cuGraphGetEdges, 12030)                                                                        \
  X(cuGraphKernelNodeGetParams, 12000)                                                             \
  X(cuGraphNodeGetDependencies, 12030)                                                             \
  X(cuGraphNodeGetDependentNodes, 12030)                                                           \
  X(cuGraphRemoveDependencies, 12030)                                                              \
  X(cuMemAdvise, 12020)                                                                            \
  X(cuMemPrefetchAsync, 12020)                                                                     \
  X(cuStreamGetCaptureInfo, 12030)
#define AS_REFUSAL(name, version)                                                                  \
  static void refuse_##name(void) {                                                                \
    emu_fail(#name " as it was before version " #version " is not supported");                     \
  }
CHANGES(AS_REFUSAL)

/* The first row counts that has the name, and `from` <= version < `until`. */
static const struct {
  const char *name;
  int from, until;
  void *address;
} versions[] = {{"cuCtxCreate", 3020, 11040, (void *)cuCtxCreate_v2},
                {"cuCtxGetDevice", 13000, INT_MAX, (void *)cuCtxGetDevice_v2},
                {"cuCtxSynchronize", 13000, INT_MAX, (void *)cuCtxSynchronize_v2},
                {"cuStreamGetCtx", 12050, INT_MAX, (void *)cuStreamGetCtx_v2},
#define AS_ROW(name, version) {#name, INT_MIN, version, (void *)refuse_##name},
                CHANGES(AS_ROW)};

static void *find_version(const char *name, int version) {
  for (size_t i = 0; i < COUNT_OF(versions); i++)
    if (version >= versions[i].from && version < versions[i].until &&
        strcmp(versions[i].name, name) == 0)
      return versions[i].address;
  return NULL;
}

static void *find(const Entry *entry, const char *name) {
  while (entry->name && strcmp(entry->name, name) != 0) entry++;
  return entry->address;
}

CUresult cuGetProcAddress(const char *name, void **function, int version, cuuint64_t flags,
                          CUdriverProcAddressQueryResult *outcome) {
  API_SCOPE(true);
  REQUIRE_POINTER(name);
  REQUIRE_POINTER(function);
  REQUIRE(flags <= CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM, CUDA_ERROR_INVALID_VALUE,
          "the flags name no kind of default stream");
  bool is_per_thread =
      flags ? flags == CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM : api_call.is_per_thread;
  *function = find_version(name, version);
  if (!*function && is_per_thread && find(entries, name))
    *function = find(per_thread_entries, name);
  if (!*function) *function = find(entries, name);
  if (outcome)
    *outcome = *function ? CU_GET_PROC_ADDRESS_SUCCESS : CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND;
  return CUDA_SUCCESS;
}
