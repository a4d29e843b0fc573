/* Finding the kernels, their parameters and their attributes. */
#include "compiler/lower/library_code.h"
#include "compiler/lower/lower.h"

enum { MAX_PARAMETER_BYTES = 32764, MAX_BLOCK_THREADS = 1024 };

/* "void scale<float>(float*)" without the "void ". */
static char *display_name(const char *symbol) {
  char *name = demangle(symbol);
  return g_str_has_prefix(name, "void ") ? name + strlen("void ") : name;
}

static void add_parameter(Kernel *kernel, Value function, unsigned at) {
  Value parameter = LLVMGetParam(function, at);
  LLVMAttributeRef copied = attribute_of(function, at + 1, "byval"),
                   aligned = attribute_of(function, at + 1, "align");
  Type type = copied ? LLVMGetTypeAttributeValue(copied) : LLVMTypeOf(parameter);
  uint64_t alignment =
      copied && aligned ? LLVMGetEnumAttributeValue(aligned) : LLVMABIAlignmentOfType(layout, type);
  CuemuParameter abi = {g_strdup(name_of(parameter)),
                        round_up(kernel->abi.parameter_bytes, alignment), size_of(type),
                        !copied && is_pointer(parameter)};
  bool by_address = copied != NULL;
  g_array_append_val(kernel->parameters, abi);
  g_array_append_val(kernel->by_address, by_address);
  kernel->abi.parameter_bytes = abi.offset + abi.size;
  if (kernel->abi.parameter_bytes > MAX_PARAMETER_BYTES)
    fail("the parameters of %s take more than the %d bytes that a launch can carry",
         kernel->abi.name, MAX_PARAMETER_BYTES);
}

static void add_kernel(Program *program, Value function) {
  if (LLVMIsDeclaration(function) || function_tag(function, KERNEL_TAG)) return;
  Kernel *kernel = g_new(Kernel, 1);
  *kernel =
      (Kernel){{.symbol = g_strdup(name_of(function)), .name = display_name(name_of(function))},
               g_array_new(false, false, sizeof(CuemuParameter)),
               g_array_new(false, false, sizeof(bool)),
               .shared = g_array_new(false, false, sizeof(uint32_t))};
  const char *name = function_tag(function, KERNEL_NAME_TAG),
             *threads = function_tag(function, MAX_THREADS_TAG);
  if (name) kernel->abi.name = g_strdup(name);
  if (threads)
    kernel->abi.max_threads = smaller(g_ascii_strtoull(threads, NULL, 10), MAX_BLOCK_THREADS);
  kernel->abi.is_library = is_in_library(function);
  for (unsigned i = 0; i < LLVMCountParams(function); i++) add_parameter(kernel, function, i);
  g_autofree char *number = g_strdup_printf("%u", program->kernels->len);
  set_function_tag(function, KERNEL_TAG, number);
  g_ptr_array_add(program->kernels, kernel);
}

static uint32_t annotation_number(Value annotation, unsigned at, uint32_t otherwise) {
  Value holder = operand(annotation, 4);
  while (opcode_of(holder) == LLVMAddrSpaceCast) holder = operand(holder, 0);
  Value numbers = LLVMIsAGlobalVariable(holder) ? LLVMGetInitializer(holder) : NULL;
  Value number = numbers ? LLVMGetAggregateElement(numbers, at) : NULL;
  return number && LLVMIsAConstantInt(number) ? LLVMConstIntGetZExtValue(number) : otherwise;
}

/* nvcc ignores a bound that no block could reach. 0 stands for none. */
static uint32_t launch_bound(Value annotation) {
  uint32_t threads = annotation_number(annotation, 0, 0);
  return threads <= MAX_BLOCK_THREADS ? threads : 0;
}

/* Our headers turn __launch_bounds__, __maxnreg__ and __cluster_dims__ into annotations. */
static void read_annotations(Program *program) {
  Value all = LLVMGetNamedGlobal(program->module, "llvm.global.annotations");
  if (!all) return;
  for (unsigned i = 0; i < operand_count(LLVMGetInitializer(all)); i++) {
    Value annotation = operand(LLVMGetInitializer(all), i),
          function = LLVMIsAFunction(operand(annotation, 0));
    Kernel *kernel = function ? program_kernel(program, function) : NULL;
    const char *key = string_of(operand(annotation, 1));
    if (kernel && g_strcmp0(key, "cuemu.launch_bounds") == 0)
      kernel->abi.max_threads = launch_bound(annotation);
    if (kernel && g_strcmp0(key, "cuemu.maxnreg") == 0)
      kernel->max_registers = annotation_number(annotation, 0, 0);
    if (kernel && g_strcmp0(key, "cuemu.cluster_dims") == 0)
      kernel->abi.cluster =
          (CuemuDim){annotation_number(annotation, 0, 1), annotation_number(annotation, 1, 1),
                     annotation_number(annotation, 2, 1)};
  }
  LLVMDeleteGlobal(all);
}

void find_kernels(Program *program) {
  g_autoptr(GPtrArray) kernels = kernel_functions(program->module);
  EACH_ITEM(Value, function, kernels) add_kernel(program, function);
  read_annotations(program);
}
