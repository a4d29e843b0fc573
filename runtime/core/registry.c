#include "runtime/core/registry.h"
#include "emu/memory/module.h"
#include "runtime/core/device.h"
#include <dlfcn.h>
#include <pthread.h>
#include <search.h>
#include <stdlib.h>

/* What clang's host code passes at start-up. */
typedef struct {
  int magic, version;
  const CuemuUnit *unit;
} Wrapper;

static pthread_rwlock_t lock = PTHREAD_RWLOCK_INITIALIZER;
static void *tree;

static int compare_handles(const void *a, const void *b) {
  return three_way((uintptr_t)((const Registered *)a)->handle,
                   (uintptr_t)((const Registered *)b)->handle);
}

/* Several files may register the same instance of a kernel template. They share one handle, so the
 * first registration is kept. */
static Registered *add(Registered entry) {
  Registered *copy = emu_alloc(sizeof *copy);
  *copy = entry;
  if (!copy->handle) copy->handle = copy;
  if (copy->kernel)
    copy->max_dynamic_shared = DEFAULT_SHARED_BYTES - copy->kernel->static_shared_bytes;
  pthread_rwlock_wrlock(&lock);
  Registered **stored = tsearch(copy, &tree, compare_handles);
  if (!stored) emu_fail("out of memory");
  Registered *kept = *stored;
  pthread_rwlock_unlock(&lock);
  if (kept != copy) free(copy);
  return kept;
}

Registered *register_kernel(const CuemuModule *module, const CuemuKernel *kernel) {
  return add((Registered){.module = module, .kernel = kernel});
}

static Registered *find(const void *handle) {
  pthread_rwlock_rdlock(&lock);
  Registered **stored = tfind(&(Registered){.handle = handle}, &tree, compare_handles),
             *found = stored ? *stored : NULL;
  pthread_rwlock_unlock(&lock);
  return found;
}

cudaError_t find_kernel(const void *handle, Registered **found) {
  *found = find(handle);
  REQUIRE(*found && (*found)->kernel,
          handle ? cudaErrorInvalidResourceHandle : cudaErrorInvalidDeviceFunction,
          "the function is not a __global__ one");
  return cudaSuccess;
}

cudaError_t find_variable(const void *handle, const CuemuVariable **found) {
  const Registered *entry = find(handle);
  REQUIRE(entry && entry->variable, cudaErrorInvalidSymbol,
          "pass the __device__ or __constant__ variable itself, not its name or its address");
  *found = entry->variable;
  return cudaSuccess;
}

/* Keeps dlclose from unloading the library, because findings refer to names and source positions
 * inside it. */
static void keep_loaded(const void *address) {
  Dl_info object;
  if (dladdr(address, &object)) dlopen(object.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
}

const CuemuUnit *__cudaRegisterFatBinary(const Wrapper *wrapper) {
  keep_loaded(wrapper);
  module_load(wrapper->unit->module);
  return wrapper->unit;
}

/* Nothing is ever unregistered, because the final report refers to names and source positions in
 * the module. */
void __cudaRegisterFatBinaryEnd(const CuemuUnit *unit) { (void)unit; }
void __cudaUnregisterFatBinary(const CuemuUnit *unit) { (void)unit; }

int __cudaRegisterFunction(const CuemuUnit *unit, const void *handle, const char *symbol) {
  const CuemuKernel *kernel = module_kernel(unit->module, symbol, unit->suffix);
  if (kernel) add((Registered){.handle = handle, .module = unit->module, .kernel = kernel});
  return 0;
}

void __cudaRegisterVar(const CuemuUnit *unit, void *handle, const char *symbol) {
  const CuemuVariable *variable = module_variable(unit->module, symbol, unit->suffix);
  if (!variable) return;
  /* For a __managed__ variable, `handle` is a pointer through which host code accesses it. API
   * calls are then given the variable's real address, so that becomes the handle. */
  if (variable->kind == VARIABLE_MANAGED) handle = *(void **)handle = *variable->address;
  add((Registered){.handle = handle, .module = unit->module, .variable = variable});
}

/* On the device, a texture or surface reference is a variable that holds an object's handle. */
void __cudaRegisterTexture(const CuemuUnit *unit, void *handle, const char *symbol) {
  __cudaRegisterVar(unit, handle, symbol);
}

void __cudaRegisterSurface(const CuemuUnit *unit, void *handle, const char *symbol) {
  __cudaRegisterVar(unit, handle, symbol);
}
