/* Launching a C function as a kernel. libffi makes the call that its signature describes. */
#include "base/doubts.h"
#include "cuemu/plain_c.h"
#include "emu/execute/fibers/block.h"
#include "runtime/core/device.h"
#include "runtime/launch/launch.h"
#include "runtime/plain_c/hooks.h"
#include "runtime/plain_c/image.h"
#include <ffi.h>
#include <pthread.h>
#include <string.h>

enum { MAX_PARAMETERS = 64, STACK_BYTES = 512 << 10 };

typedef struct Function {
  CuemuKernel kernel;
  Registered registered;
  void (*code)(void);
  ffi_cif call;
  ffi_type *types[MAX_PARAMETERS + 1];
  CuemuParameter parameters[MAX_PARAMETERS];
  struct Function *next;
} Function;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Function *functions;

unsigned __cuemu_register(unsigned which) {
  if (!current_block) emu_fail("a kernel was called as a function; launch it with cuemuLaunch");
  CuemuDim dims[] = {cuemu_now.thread->index, cuemu_now.block_index, cuemu_now.block_dim,
                     cuemu_now.grid_dim},
           dim = dims[which / 3];
  return which % 3 == 0 ? dim.x : which % 3 == 1 ? dim.y : dim.z;
}

void *cuemuDynamicShared(void) { return cuemu_now.shared + cuemu_now.dynamic_offset; }

static void enter(const void *parameters) {
  Function *function = (Function *)current_block->grid->launch.kernel;
  void *arguments[MAX_PARAMETERS];
  for (uint32_t i = 0; i < function->kernel.parameter_count; i++)
    arguments[i] = (char *)parameters + function->parameters[i].offset;
  ffi_call(&function->call, function->code, NULL, arguments);
  plain_c_finish_write();
}

/* Reads types up to `end`, and returns how many. */
static unsigned parse_types(const char **at, char end, ffi_type **types, const char *name) {
  static const char letters[] = "pcsilCSILfd";
  static ffi_type *const scalars[] = {&ffi_type_pointer, &ffi_type_sint8,  &ffi_type_sint16,
                                      &ffi_type_sint32,  &ffi_type_sint64, &ffi_type_uint8,
                                      &ffi_type_uint16,  &ffi_type_uint32, &ffi_type_uint64,
                                      &ffi_type_float,   &ffi_type_double};
  unsigned count = 0;
  for (char letter; (letter = *(*at)++) != end; count++) {
    if (count == MAX_PARAMETERS)
      emu_fail("the signature of %s has more than %d parts", name, MAX_PARAMETERS);
    if (!letter || (letter != '{' && !strchr(letters, letter)))
      emu_fail("the signature of %s must be letters of \"%s\", and matching braces", name, letters);
    types[count] =
        letter == '{' ? emu_alloc(sizeof(ffi_type)) : scalars[strchr(letters, letter) - letters];
    if (letter != '{') continue;
    *types[count] = (ffi_type){.type = FFI_TYPE_STRUCT,
                               .elements = emu_alloc((MAX_PARAMETERS + 1) * sizeof(ffi_type *))};
    parse_types(at, '}', types[count]->elements, name);
  }
  return count;
}

static Function *describe(void (*code)(void), const char *name, const char *signature) {
  Function *function = emu_alloc(sizeof *function);
  unsigned count = parse_types(&signature, '\0', function->types, name);
  if (ffi_prep_cif(&function->call, FFI_DEFAULT_ABI, count, &ffi_type_void, function->types) !=
      FFI_OK)
    emu_fail("libffi refuses the signature of %s", name);
  uint32_t bytes = 0;
  for (unsigned i = 0; i < count; i++) {
    const ffi_type *type = function->types[i];
    function->parameters[i] = (CuemuParameter){"", round_up(bytes, type->alignment), type->size,
                                               type == &ffi_type_pointer};
    bytes = function->parameters[i].offset + type->size;
  }
  function->code = code;
  function->kernel = (CuemuKernel){.symbol = name,
                                   .doubts = 1U << DOUBT_PLAIN_C,
                                   .name = name,
                                   .checked = enter,
                                   .plain = enter,
                                   .parameters = function->parameters,
                                   .parameter_count = count,
                                   .parameter_bytes = bytes,
                                   .stack_bytes = STACK_BYTES,
                                   .largest_frame = STACK_BYTES};
  function->registered = (Registered){.module = image_module(),
                                      .kernel = &function->kernel,
                                      .max_dynamic_shared = DEFAULT_SHARED_BYTES};
  image_describe_kernel(&function->kernel);
  return function;
}

cudaError_t cuemuLaunchNamed(void (*kernel)(void), const char *name, const char *signature,
                             dim3 grid, dim3 block, void **arguments, size_t shared_bytes,
                             cudaStream_t stream) {
  API_BEGIN();
  REQUIRE_POINTER(kernel);
  REQUIRE_POINTER(signature);
  pthread_mutex_lock(&lock);
  Function *function = functions;
  while (function && function->code != kernel) function = function->next;
  if (!function) {
    function = describe(kernel, name, signature);
    function->next = functions;
    functions = function;
  }
  pthread_mutex_unlock(&lock);
  return launch_kernel(
      &function->registered,
      (LaunchShape){.grid = grid, .block = block, .shared_bytes = shared_bytes, .stream = stream},
      arguments);
}
