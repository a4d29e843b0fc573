/* Decides which kernels carve, and removes every other label. A kernel that does not carve pays
 * nothing for the check. */
#include "compiler/ir/pointers.h"
#include "compiler/lower/carving/carving.h"

/* The pointer that an address was made from, as in `((uintptr_t)p + 15) & ~15`; else NULL. */
static Value pointer_in_integer(Value integer) {
  while (LLVMIsABinaryOperator(integer)) integer = operand(integer, 0);
  return opcode_of(integer) == LLVMPtrToInt ? operand(integer, 0) : NULL;
}

static Value step_back(Value pointer) {
  switch (opcode_of(pointer)) {
  case LLVMGetElementPtr:
  case LLVMAddrSpaceCast: return operand(pointer, 0);
  case LLVMIntToPtr: return pointer_in_integer(operand(pointer, 0));
  default: return NULL;
  }
}

Value carved_from(Value pointer) {
  while (!label_of(pointer) && step_back(pointer)) pointer = step_back(pointer);
  return pointer;
}

Value carved_buffer(Value pointer) {
  while (step_back(pointer)) pointer = step_back(pointer);
  return pointer;
}

static VariableKind kind_of(const Program *program, Value value) {
  return program_variable(program, variable_number(value))->abi.kind;
}

static bool is_shared(const Program *program, Value buffer) {
  return kind_of(program, buffer) == VARIABLE_SHARED ||
         kind_of(program, buffer) == VARIABLE_DYNAMIC_SHARED;
}

/* Whether the pointer comes from another function or from memory, and so may be shared. */
static bool is_received(Value buffer) {
  if (LLVMIsAArgument(buffer)) return !function_tag(LLVMGetParamParent(buffer), KERNEL_TAG);
  if (!LLVMIsALoadInst(buffer)) return is_device_call(buffer);
  Value holder = carved_buffer(operand(buffer, 0));
  return LLVMIsAAllocaInst(holder) || is_received(holder);
}

/* Whether the pointer is written through, or passed to a function that may write through it. */
static bool may_be_written(Value pointer) {
  EACH_USE(use, pointer) {
    Value user = LLVMGetUser(use);
    bool is_target = is_memory_copy(user) || is_memory_fill(user) || calls(user, "__cuemu_atomic");
    if (is_target ? operand(user, 0) == pointer
        : LLVMIsAStoreInst(user)
            ? operand(user, 1) == pointer
            : is_device_call(user) || LLVMIsAPHINode(user) ||
                  (LLVMIsAGetElementPtrInst(user) && !label_of(user) && may_be_written(user)))
      return true;
  }
  return false;
}

/* The check of a local or global buffer is slow, and programs often name a row of one. So it is
 * made only if the function writes through two names, one of them with an offset. */
static bool is_written_twice(Value buffer, const GPtrArray *labels) {
  unsigned writers = may_be_written(buffer);
  bool has_offset = false;
  EACH_ITEM(Value, label, labels) {
    if (!may_be_written(label)) continue;
    writers++;
    has_offset |= without_labels(label) != buffer;
  }
  return writers > 1 && has_offset;
}

static bool is_local_or_global(const Program *program, Value buffer) {
  return LLVMIsAAllocaInst(buffer) || kind_of(program, buffer) == VARIABLE_DEVICE ||
         (LLVMIsAArgument(buffer) && !is_received(buffer));
}

static void remove_label(Value label) { replace_instruction(label, operand(label, 0)); }

/* Each label is judged after those that it was computed from. */
static void remove_varying_labels(Value function) {
  g_autoptr(GPtrArray) blocks = blocks_in_order(function);
  EACH_ITEM(BasicBlock, block, blocks) {
    EACH_IN_BLOCK(label, block) {
      if (label_of(label) && !is_block_uniform(label, carved_from(operand(label, 0))))
        remove_label(label);
    }
  }
}

static void remove_idle_labels(const Program *program, Value function) {
  g_autoptr(GHashTable) by_buffer =
      g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
  g_autoptr(GPtrArray) buffers = g_ptr_array_new();
  remove_varying_labels(function);
  EACH_INSTRUCTION(label, function) {
    if (!label_of(label)) continue;
    Value buffer = carved_buffer(label);
    if (!g_hash_table_contains(by_buffer, buffer)) {
      g_hash_table_insert(by_buffer, buffer, g_ptr_array_new());
      g_ptr_array_add(buffers, buffer);
    }
    g_ptr_array_add(g_hash_table_lookup(by_buffer, buffer), label);
  }
  EACH_ITEM(Value, buffer, buffers) {
    const GPtrArray *labels = g_hash_table_lookup(by_buffer, buffer);
    bool is_followed = is_local_or_global(program, buffer)
                           ? is_written_twice(buffer, labels)
                           : is_shared(program, buffer) || is_received(buffer);
    if (!is_followed) EACH_ITEM(Value, label, labels) remove_label(label);
  }
}

/* What the functions of one kernel do. */
typedef struct {
  bool uses_shared, has_offset_label, has_second_name, carves_other_memory;
  uint32_t dynamic_variable;
} Survey;

static void survey_function(const Program *program, Value function, Survey *survey) {
  g_autoptr(GHashTable) labelled = g_hash_table_new(NULL, NULL);
  EACH_INSTRUCTION(instruction, function) {
    survey->uses_shared |= is_shared(program, instruction);
    if (kind_of(program, instruction) == VARIABLE_DYNAMIC_SHARED) {
      uint32_t number = variable_number(instruction);
      survey->has_second_name |= survey->dynamic_variable && survey->dynamic_variable != number;
      survey->dynamic_variable = number;
    }
    if (!label_of(instruction)) continue;
    survey->carves_other_memory |= is_local_or_global(program, carved_buffer(instruction));
    Value from = carved_from(operand(instruction, 0));
    int64_t offset;
    if (!pointer_constant_offset(operand(instruction, 0), from, &offset) || offset)
      survey->has_offset_label = true;
    else if (kind_of(program, from) == VARIABLE_DYNAMIC_SHARED)
      survey->has_second_name |= !g_hash_table_add(labelled, from);
  }
}

static bool carves(const Program *program, GHashTable *functions) {
  Survey survey = {0};
  EACH_FUNCTION(function, program->module) {
    if (g_hash_table_contains(functions, function)) survey_function(program, function, &survey);
  }
  return survey.carves_other_memory ||
         (survey.uses_shared && (survey.has_offset_label || survey.has_second_name));
}

/* A write that went unseen could make a later read look wrong, so every function that the kernel
 * may run is tagged. */
static void tag_if_carving(const Program *program, const Kernel *kernel) {
  g_autoptr(GHashTable) functions = g_hash_table_new(NULL, NULL);
  add_reachable(functions, LLVMGetNamedFunction(program->module, kernel->abi.symbol));
  if (!carves(program, functions)) return;
  EACH_FUNCTION(function, program->module) {
    if (function_tag(function, POINTED_TO_TAG)) add_reachable(functions, function);
  }
  EACH_FUNCTION(function, program->module) {
    if (g_hash_table_contains(functions, function) && !LLVMIsDeclaration(function))
      set_function_tag(function, CARVING_TAG, "");
  }
}

void find_carved_arrays(Program *program) {
  g_autoptr(GPtrArray) functions = defined_functions(program->module);
  EACH_ITEM(Value, function, functions) remove_idle_labels(program, function);
  EACH_ITEM(const Kernel *, kernel, program->kernels) tag_if_carving(program, kernel);
  EACH_ITEM(Value, function, functions) {
    EACH_INSTRUCTION(label, function) {
      if (!label_of(label)) continue;
      if (function_tag(function, CARVING_TAG))
        set_metadata(label, LABEL_METADATA, variable_for_label(program, label));
      else
        remove_label(label);
    }
  }
}
