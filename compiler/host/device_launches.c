#include "compiler/host/device_launches.h"
#include "compiler/compat/refusals.h"
#include "compiler/ir/functions.h"

enum { PARAMETER_ALIGNMENT = 64 };

/* The launch copies the parameter buffer at once, so it can live on the stack. */
static void allocate_parameters(Value call) {
  if (!LLVMIsAConstantInt(operand(call, 1)))
    fail_at(call, "cudaGetParameterBuffer needs a constant size here");
  Type type = LLVMArrayType2(I8, larger(1, LLVMConstIntGetZExtValue(operand(call, 1))));
  replace_instruction(call,
                      build_alloca(function_of(call), type, PARAMETER_ALIGNMENT, "arguments"));
}

static void name_kernel(Module module, Value call) {
  if (!LLVMIsAFunction(operand(call, 0)))
    fail_at(call, "a launch from device code has to name its kernel; a pointer is not supported");
  LLVMSetOperand(call, 0, add_string(module, name_of(operand(call, 0))));
}

/* ---- Before clang 22, device code launches as the host does: a configuration, then a call ---- */

static Value kernel_call_after(Value configuration, GPtrArray *kernels) {
  for (Value at = configuration; at; at = next_instruction(at))
    if (g_ptr_array_find(kernels, callee_of(at), NULL)) return at;
  fail_at(configuration, "a launch from device code has to name its kernel, and with this version "
                         "of clang the kernel has to be defined in the same file");
}

static Value pack_arguments(Value call) {
  enum { MAX_PARAMETER_BYTES = 4096 };
  Value buffer = build_alloca(function_of(call), LLVMArrayType2(I8, MAX_PARAMETER_BYTES),
                              PARAMETER_ALIGNMENT, "arguments");
  uint64_t offset = 0;
  build_before(call);
  for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++) {
    LLVMAttributeRef copied = attribute_of(call, i + 1, "byval");
    Type type = copied ? LLVMGetTypeAttributeValue(copied) : LLVMTypeOf(operand(call, i));
    offset = round_up(offset, copied ? LLVMGetEnumAttributeValue(attribute_of(call, i + 1, "align"))
                                     : LLVMABIAlignmentOfType(layout, type));
    if (offset + size_of(type) > MAX_PARAMETER_BYTES)
      fail_at(call, "a launch from device code can carry %d bytes", MAX_PARAMETER_BYTES);
    if (copied)
      LLVMBuildMemCpy(builder, build_offset(buffer, i64(offset)), 1, operand(call, i), 1,
                      i64(size_of(type)));
    else
      LLVMBuildStore(builder, operand(call, i), build_offset(buffer, i64(offset)));
    offset += size_of(type);
  }
  return buffer;
}

static void convert_host_launch(Value configuration, GPtrArray *kernels) {
  Value call = kernel_call_after(configuration, kernels), buffer = pack_arguments(call);
  CALL(I32, "cudaLaunchDevice", callee_of(call), buffer, operand(configuration, 0),
       operand(configuration, 1), operand(configuration, 2), operand(configuration, 3));
  replace_instruction(call, NULL);
  replace_instruction(configuration, i32(0));
}

static void convert_host_launches(Module module) {
  Value configure = LLVMGetNamedFunction(module, "__cudaPushCallConfiguration");
  if (!configure) return;
  g_autoptr(GPtrArray) kernels = kernel_functions(module);
  EACH_USE(use, configure) convert_host_launch(LLVMGetUser(use), kernels);
}

void lower_device_launches(Module module) {
  convert_host_launches(module);
  EACH_FUNCTION(function, module) {
    EACH_INSTRUCTION(instruction, function) {
      if (calls(instruction, "cudaGetParameterBuffer"))
        allocate_parameters(instruction);
      else if (calls(instruction, "cudaLaunchDevice"))
        name_kernel(module, instruction);
    }
  }
}

void warn_of_removed_calls(Module module) {
  Value removed = LLVMGetNamedFunction(module, "_ZL21cudaDeviceSynchronizev");
  if (!removed) return;
  EACH_USE(use, removed) {
    if (!LLVMIsACallInst(LLVMGetUser(use))) continue;
    CuemuSite site = user_site_of(LLVMGetUser(use));
    if (site.flags & SITE_LIBRARY) continue;
    warn_refused((Place){site.file->name, site.line, site.column},
                 "cudaDeviceSynchronize in device code: current nvcc refuses this; "
                 "launch what has to come after into cudaStreamTailLaunch");
  }
}
