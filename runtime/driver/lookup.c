/* The driver API's functions, by name. */
#include "runtime/driver/driver.h"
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

/* Earlier versions of these had other parameters. */
static const struct {
  const char *name;
  int version;
} changes[] = {{"cuCtxCreate", 12050},
               {"cuGetProcAddress", 12000},
               {"cuGraphAddDependencies", 12030},
               {"cuGraphAddKernelNode", 12000},
               {"cuGraphExecUpdate", 12000},
               {"cuGraphGetEdges", 12030},
               {"cuGraphKernelNodeGetParams", 12000},
               {"cuGraphNodeGetDependencies", 12030},
               {"cuGraphNodeGetDependentNodes", 12030},
               {"cuGraphRemoveDependencies", 12030},
               {"cuMemAdvise", 12020},
               {"cuMemPrefetchAsync", 12020},
               {"cuStreamGetCaptureInfo", 12030}};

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
  for (size_t i = 0; i < COUNT_OF(changes); i++)
    if (version < changes[i].version && strcmp(changes[i].name, name) == 0)
      emu_fail("%s: %s as it was in version %d is not supported", api_call.name, name, version);
  bool is_per_thread =
      flags ? flags == CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM : api_call.is_per_thread;
  *function = find(entries, name);
  if (*function && is_per_thread && find(per_thread_entries, name))
    *function = find(per_thread_entries, name);
  if (outcome)
    *outcome = *function ? CU_GET_PROC_ADDRESS_SUCCESS : CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND;
  return CUDA_SUCCESS;
}
