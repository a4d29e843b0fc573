/* Modules and libraries of the driver API, which are one thing here. */
#include "abi/module_file.h"
#include "base/os.h"
#include "base/text.h"
#include "emu/memory/module.h"
#include "runtime/core/registry.h"
#include "runtime/driver/linker.h"
#include "runtime/memory/variables.h"
#include <ctype.h>
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* A loaded image. Its code is never unloaded, because the final report refers to source positions
 * in it. Loading the same image again reuses it. */
typedef struct CUmod_st {
  char *code;
  size_t size;
  const CuemuModule *module;
  Registered **functions; /* indexed as the module's kernels are */
  bool in_use;
  struct CUmod_st *next;
} Loaded;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Loaded *all;

static int digit_value(char digit) { return digit <= '9' ? digit - '0' : digit - 'a' + 10; }

/* The image need not end with a NUL. Returns NULL if it is cut short. */
static char *decode(const char *digits, size_t *size) {
  size_t length = 0, count = 0;
  while (isxdigit((unsigned char)digits[length]) || digits[length] == '\n') length++;
  if (digits[length] != '/') return NULL;
  char *code = emu_alloc(length / 2 + 1);
  for (size_t i = 0; i < length; i++) {
    if (digits[i] == '\n') continue;
    code[count / 2] = (char)((unsigned char)code[count / 2] << 4 | digit_value(digits[i]));
    count++;
  }
  *size = count / 2;
  return code;
}

static const CuemuUnit *open_code(const char *code, size_t size) {
  dlerror();
  void *library = os_open_library(code, size);
  const CuemuUnit *unit = library ? dlsym(library, MODULE_FILE_UNIT) : NULL;
  if (unit) return unit;
  const char *reason = dlerror();
  if (reason) emu_fail("cannot load a module: %s; build it again with this cuemu-nvcc", reason);
  emu_fail("cannot load a module: %s", strerror(errno));
}

/* Consumes `code`. */
static Loaded *load_code(char *code, size_t size) {
  for (Loaded *idle = all; idle; idle = idle->next) {
    if (idle->in_use || idle->size != size || memcmp(idle->code, code, size) != 0) continue;
    free(code);
    module_reset(idle->module);
    return idle;
  }
  const CuemuModule *module = open_code(code, size)->module;
  module_load(module);
  Loaded *loaded = emu_alloc(sizeof *loaded);
  *loaded = (Loaded){code, size, module, emu_alloc((module->kernel_count + 1) * sizeof(void *)),
                     .next = all};
  for (uint32_t i = 0; i < module->kernel_count; i++)
    loaded->functions[i] = register_kernel(module, &module->kernels[i]);
  return all = loaded;
}

static bool is_gpu_code(const char *image) {
  return strncmp(image, "\177ELF", 4) == 0 || strncmp(image, "\x50\xed\x55\xba", 4) == 0 ||
         strstr(image, ".target");
}

static CUresult load_image(CUmodule *module, const char *image) {
  REQUIRE_POINTER(module);
  REQUIRE_POINTER(image);
  if (is_relocatable(image)) {
    char *linked = module_of_relocatable(image);
    CUresult result = load_image(module, linked);
    free(linked);
    return result;
  }
  bool is_ours = strncmp(image, MODULE_FILE_START, strlen(MODULE_FILE_START)) == 0;
  if (!is_ours && is_gpu_code(image))
    emu_fail("%s: PTX text and NVIDIA's binaries are not supported; build the module from its .cu "
             "file with cuemu-nvcc -fatbin, -cubin or -ptx",
             api_call.name);
  size_t size;
  char *code = is_ours ? decode(image + strlen(MODULE_FILE_START), &size) : NULL;
  REQUIRE(code, CUDA_ERROR_INVALID_IMAGE, "this is not a whole module from this cuemu-nvcc");
  pthread_mutex_lock(&lock);
  *module = load_code(code, size);
  (*module)->in_use = true;
  pthread_mutex_unlock(&lock);
  return CUDA_SUCCESS;
}

static CUresult read_image(const char *path, char **image) {
  REQUIRE_POINTER(path);
  *image = text_read(path, NULL);
  REQUIRE(*image, CUDA_ERROR_FILE_NOT_FOUND, "cannot read '%s': %s", path, strerror(errno));
  return CUDA_SUCCESS;
}

static CUresult load_file(CUmodule *module, const char *path) {
  char *image = NULL;
  TRY(read_image(path, &image));
  CUresult result = load_image(module, image);
  free(image);
  return result;
}

static CUresult check_module(const void *handle) {
  pthread_mutex_lock(&lock);
  const Loaded *loaded = all;
  while (loaded && !(loaded == handle && loaded->in_use)) loaded = loaded->next;
  pthread_mutex_unlock(&lock);
  REQUIRE(loaded, CUDA_ERROR_INVALID_HANDLE, "the module was never loaded, or was unloaded");
  return CUDA_SUCCESS;
}

static CUresult unload(CUmodule module) {
  TRY(check_module(module));
  Frontier everything = {0};
  device_frontier(&everything);
  frontier_wait(&everything);
  frontier_clear(&everything);
  pthread_mutex_lock(&lock);
  module->in_use = false;
  pthread_mutex_unlock(&lock);
  return CUDA_SUCCESS;
}

static CUresult get_function(CUfunction *function, CUmodule module, const char *name) {
  REQUIRE_POINTER(function);
  REQUIRE_POINTER(name);
  TRY(check_module(module));
  const CuemuKernel *kernel = module_kernel(module->module, name, "");
  REQUIRE(kernel, CUDA_ERROR_NOT_FOUND,
          "the module has no kernel '%s'; only an extern \"C\" kernel keeps its name", name);
  *function = (CUfunction)module->functions[kernel - module->module->kernels];
  return CUDA_SUCCESS;
}

static CUresult get_global(CUdeviceptr *address, size_t *bytes, CUmodule module, const char *name) {
  REQUIRE_POINTER(name);
  TRY(check_module(module));
  const CuemuVariable *variable = module_variable(module->module, name, "");
  REQUIRE(variable, CUDA_ERROR_NOT_FOUND, "the module has no variable '%s'", name);
  if (address) *address = (uintptr_t)variable_storage(variable);
  if (bytes) *bytes = variable->size;
  return CUDA_SUCCESS;
}

CUresult cuModuleLoad(CUmodule *module, const char *path) { FORWARD(load_file(module, path)); }
CUresult cuModuleLoadData(CUmodule *module, const void *image) {
  FORWARD(load_image(module, image));
}
CUresult cuModuleLoadFatBinary(CUmodule *module, const void *image) {
  FORWARD(load_image(module, image));
}
CUresult cuModuleLoadDataEx(CUmodule *module, const void *image, unsigned option_count,
                            CUjit_option *options, void **values) {
  report_no_compilation(option_count, options, values);
  FORWARD(load_image(module, image));
}
CUresult cuModuleUnload(CUmodule module) { FORWARD(unload(module)); }
CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name) {
  FORWARD(get_function(function, module, name));
}
CUresult cuModuleGetGlobal(CUdeviceptr *address, size_t *bytes, CUmodule module, const char *name) {
  FORWARD(get_global(address, bytes, module, name));
}

CUresult cuModuleGetFunctionCount(unsigned *count, CUmodule module) {
  DRIVER_BEGIN();
  REQUIRE_POINTER(count);
  TRY(check_module(module));
  *count = module->module->kernel_count;
  return CUDA_SUCCESS;
}

CUresult cuModuleEnumerateFunctions(CUfunction *functions, unsigned capacity, CUmodule module) {
  DRIVER_BEGIN();
  REQUIRE_POINTER(functions);
  TRY(check_module(module));
  for (unsigned i = 0; i < smaller(capacity, module->module->kernel_count); i++)
    functions[i] = (CUfunction)module->functions[i];
  return CUDA_SUCCESS;
}

CUresult cuModuleGetLoadingMode(CUmoduleLoadingMode *mode) {
  DRIVER_ENTER();
  REQUIRE_POINTER(mode);
  *mode = CU_MODULE_EAGER_LOADING;
  return CUDA_SUCCESS;
}

/* ---- Libraries, which need no context ---- */

#define UNUSED __attribute__((unused))

CUresult cuLibraryLoadData(CUlibrary *library, const void *image, CUjit_option *options,
                           void **values, unsigned option_count,
                           UNUSED CUlibraryOption *library_options, UNUSED void **library_values,
                           UNUSED unsigned library_option_count) {
  DRIVER_ENTER();
  report_no_compilation(option_count, options, values);
  return load_image((CUmodule *)library, image);
}

CUresult cuLibraryLoadFromFile(CUlibrary *library, const char *path, CUjit_option *options,
                               void **values, unsigned option_count,
                               UNUSED CUlibraryOption *library_options,
                               UNUSED void **library_values, UNUSED unsigned library_option_count) {
  DRIVER_ENTER();
  report_no_compilation(option_count, options, values);
  return load_file((CUmodule *)library, path);
}

CUresult cuLibraryUnload(CUlibrary library) {
  DRIVER_ENTER();
  return unload((CUmodule)library);
}

CUresult cuLibraryGetModule(CUmodule *module, CUlibrary library) {
  DRIVER_ENTER();
  REQUIRE_POINTER(module);
  TRY(check_module(library));
  *module = (CUmodule)library;
  return CUDA_SUCCESS;
}

CUresult cuLibraryGetKernel(CUkernel *kernel, CUlibrary library, const char *name) {
  DRIVER_ENTER();
  return get_function((CUfunction *)kernel, (CUmodule)library, name);
}

CUresult cuLibraryGetGlobal(CUdeviceptr *address, size_t *bytes, CUlibrary library,
                            const char *name) {
  FORWARD(get_global(address, bytes, (CUmodule)library, name));
}

CUresult cuKernelGetFunction(CUfunction *function, CUkernel kernel) {
  DRIVER_ENTER();
  REQUIRE_POINTER(function);
  TRY(find_kernel(kernel, &(Registered *){NULL}));
  *function = (CUfunction)kernel;
  return CUDA_SUCCESS;
}
