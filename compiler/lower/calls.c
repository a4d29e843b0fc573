/* Calls of things that device code does not define: each becomes a primitive, an intrinsic or a
 * call of a library, or else is an error that names it. */
#include "compiler/ir/pointers.h"
#include "compiler/lower/arithmetic/math_library.h"
#include "compiler/lower/lower.h"

static const struct {
  const char *name, *variable;
  unsigned first;
} registers[] = {{"tid", "threadIdx", CUEMU_THREAD_IDX},
                 {"ctaid", "blockIdx", CUEMU_BLOCK_IDX},
                 {"ntid", "blockDim", CUEMU_BLOCK_DIM},
                 {"nctaid", "gridDim", CUEMU_GRID_DIM}};

static const struct {
  const char *name, *primitive;
} renamed[] = {{"vprintf", "__cuemu_vprintf"},
               {"malloc", "__cuemu_malloc"},
               {"free", "__cuemu_free"},
               {"__cxa_pure_virtual", "__cuemu_trap"}};

static Value read_register(unsigned which) { return CALL(I32, "__cuemu_register", i32(which)); }

static bool lower_nvvm(Value call, const char *name) {
  if (strcmp(name, "barrier0") == 0 || strcmp(name, "barrier.cta.sync.aligned.all") == 0) {
    CALL(I32, "__cuemu_barrier", i32(CUEMU_BARRIER_SYNC), i32(0));
    replace_instruction(call, NULL);
    return true;
  }
  /* A texture reference that is passed by value. Its variable holds the handle. */
  if (g_str_has_prefix(name, "texsurf.handle.internal")) {
    replace_instruction(call, LLVMBuildLoad2(builder, I64, pointer_base(operand(call, 0)), ""));
    return true;
  }
  for (size_t i = 0; i < G_N_ELEMENTS(registers); i++) {
    g_autofree char *prefix = g_strdup_printf("read.ptx.sreg.%s.", registers[i].name);
    if (!g_str_has_prefix(name, prefix) || name[strlen(prefix)] < 'x') continue;
    replace_instruction(call, read_register(registers[i].first + name[strlen(prefix)] - 'x'));
    return true;
  }
  return false;
}

static void lower_intrinsic(Value call, const char *name) {
  static const char *const ignored[] = {"llvm.assume", "llvm.lifetime.", "llvm.invariant.",
                                        "llvm.experimental.noalias", "llvm.var.annotation"};
  if (g_str_has_prefix(name, "llvm.nvvm.") && !lower_nvvm(call, name + strlen("llvm.nvvm.")))
    fail_at(call, "the GPU intrinsic '%s' is not supported", name);
  else if (g_str_has_prefix(name, "llvm.nvvm."))
    return;
  if (strcmp(name, "llvm.trap") == 0 || strcmp(name, "llvm.debugtrap") == 0) {
    build_call(VOID, "__cuemu_trap", NULL, 0);
    replace_instruction(call, NULL);
    return;
  }
  for (size_t i = 0; i < G_N_ELEMENTS(ignored); i++) {
    if (!g_str_has_prefix(name, ignored[i])) continue;
    replace_instruction(call, is_pointer(call) ? LLVMConstNull(LLVMTypeOf(call)) : NULL);
    return;
  }
}

static void lower_call(Value call) {
  Value callee = callee_of(call);
  if (!callee || !LLVMIsDeclaration(callee)) return;
  const char *name = name_of(callee);
  build_before(call);
  if (lower_library_call(call)) return;
  if (g_str_has_prefix(name, "llvm."))
    lower_intrinsic(call, name);
  else if (!g_str_has_prefix(name, "__cuemu_"))
    fail_at(call,
            "the device function '%s' is not defined in this file; if another file defines it, "
            "build with -rdc=true",
            demangle(name));
}

static void rename_library_functions(Module module) {
  for (size_t i = 0; i < G_N_ELEMENTS(renamed); i++) {
    Value function = LLVMGetNamedFunction(module, renamed[i].name),
          primitive = LLVMGetNamedFunction(module, renamed[i].primitive);
    if (!function || !LLVMIsDeclaration(function)) continue;
    if (primitive)
      LLVMReplaceAllUsesWith(function, primitive);
    else
      set_name(function, renamed[i].primitive);
  }
}

/* threadIdx, blockIdx, blockDim and gridDim are declared as variables. A read of one member becomes
 * a read of a register. For any other use, the function gets a local copy of the variable. */
static void lower_index_variable(Value function, Value global, unsigned first) {
  Value copy = NULL;
  EACH_INSTRUCTION(instruction, function) {
    for (unsigned i = 0; i < operand_count(instruction); i++) {
      Value pointer = operand(instruction, i);
      if (!LLVMIsAConstant(pointer) || pointer_base(pointer) != global) continue;
      int64_t offset = 0;
      pointer_constant_offset(pointer, global, &offset);
      if (LLVMIsALoadInst(instruction) && LLVMTypeOf(instruction) == I32 && offset % 4 == 0 &&
          (uint64_t)offset < sizeof(CuemuDim)) {
        build_before(instruction);
        replace_instruction(instruction, read_register(first + offset / 4));
        break;
      }
      if (!copy) {
        copy = build_alloca(function, LLVMGlobalGetValueType(global), 4, name_of(global));
        build_at_entry(function);
        for (unsigned axis = 0; axis < 3; axis++)
          LLVMBuildStore(builder, read_register(first + axis),
                         build_offset(copy, i64(4 * (uint64_t)axis)));
      }
      build_at_entry(function);
      LLVMSetOperand(instruction, i, build_offset(copy, i64(offset)));
    }
  }
}

/* Moves the reads of threadIdx and the other special registers to the function's entry, and reads
 * each only once. */
static void hoist_registers(Value function) {
  Value first[CUEMU_REGISTER_COUNT] = {0};
  g_autoptr(GPtrArray) reads = g_ptr_array_new();
  EACH_INSTRUCTION(instruction, function) {
    if (calls(instruction, "__cuemu_register") && LLVMIsAConstantInt(operand(instruction, 0)))
      g_ptr_array_add(reads, instruction);
  }
  EACH_ITEM(Value, read, reads) {
    uint64_t which = LLVMConstIntGetZExtValue(operand(read, 0));
    if (which >= CUEMU_REGISTER_COUNT)
      fail_at(read, "there is no register number %llu", (unsigned long long)which);
    build_at_entry(function);
    if (!first[which]) first[which] = read_register(which);
    replace_instruction(read, first[which]);
  }
}

void lower_calls(Program *program) {
  rename_library_functions(program->module);
  g_autoptr(GPtrArray) functions = defined_functions(program->module);
  EACH_ITEM(Value, function, functions) {
    EACH_INSTRUCTION(instruction, function) {
      if (LLVMIsAAllocaInst(instruction) && !LLVMIsAConstantInt(operand(instruction, 0)))
        fail_at(instruction, "local memory of a size that is not a constant (alloca, or a "
                             "variable-length array) is not supported");
      if (!lower_atomic(instruction) && LLVMIsACallInst(instruction)) lower_call(instruction);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(registers); i++) {
      Value global = LLVMGetNamedGlobal(program->module, registers[i].variable);
      if (global && LLVMIsDeclaration(global))
        lower_index_variable(function, global, registers[i].first);
    }
    hoist_registers(function);
  }
  module_run_passes(program->module, "globaldce");
}
