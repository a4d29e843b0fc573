/* LLVM's SROA pass does the splitting. To keep it away from all other variables, each of them is
 * pinned while it runs, by a dummy call that takes its address. */
#include "compiler/lower/handles.h"
#include "compiler/ir/long_code.h"
#include "compiler/ir/pointers.h"
#include "compiler/lower/unset.h"

#define PIN "cuemu.pin"

/* Splitting one handle may make those that it pointed to splittable, so the pass runs several
 * times. */
enum { MOST_ROUNDS = 4 };
enum { HALF_BYTES = 2 };

typedef struct {
  const Kernel *kernel; /* NULL in a device function */
  GHashTable *handles;
} Search;

static bool holds_pointer(Type type) {
  if (LLVMGetTypeKind(type) == LLVMArrayTypeKind) return holds_pointer(LLVMGetElementType(type));
  for (unsigned i = 0; is_aggregate(type) && i < member_count(type); i++)
    if (holds_pointer(member_type(type, i))) return true;
  return LLVMGetTypeKind(type) == LLVMPointerTypeKind;
}

static bool is_within(Value pointer, uint64_t size, uint64_t limit) {
  int64_t offset;
  return pointer_constant_offset(pointer, pointer_base(pointer), &offset) && offset >= 0 &&
         size <= limit && (uint64_t)offset <= limit - size;
}

static bool is_of_halves(Type type) {
  if (!is_aggregate(type)) return type == LLVMInt16TypeInContext(context);
  const char *name = LLVMGetTypeKind(type) == LLVMStructTypeKind ? LLVMGetStructName(type) : NULL;
  if (!name || g_str_has_prefix(name, "union.") || size_of(type) > 2 * HALF_BYTES) return false;
  for (unsigned i = 0; i < member_count(type); i++)
    if (!is_of_halves(member_type(type, i))) return false;
  return member_count(type);
}

static bool is_in_local_halves(Value pointer, uint64_t size) {
  Value variable = LLVMIsAAllocaInst(pointer_base(pointer));
  return variable && is_of_halves(LLVMGetAllocatedType(variable)) &&
         is_within(pointer, size, size_of(LLVMGetAllocatedType(variable)));
}

/* Replaces a copy between local __half variables by loads and stores. Then one of the two can go
 * into registers even if the other has to stay in memory. */
static void copy_halves_singly(Value copy) {
  if (!is_memory_copy(copy) || !LLVMIsAConstantInt(operand(copy, 2))) return;
  uint64_t size = LLVMConstIntGetZExtValue(operand(copy, 2));
  Value to = operand(copy, 0), from = operand(copy, 1);
  if (size % HALF_BYTES || pointer_base(to) == pointer_base(from) ||
      !is_in_local_halves(to, size) || !is_in_local_halves(from, size))
    return;
  build_before(copy);
  for (uint64_t at = 0; at < size; at += HALF_BYTES) {
    Value half =
        LLVMBuildLoad2(builder, LLVMInt16TypeInContext(context), build_offset(from, i64(at)), "");
    LLVMBuildStore(builder, half, build_offset(to, i64(at)));
  }
  replace_instruction(copy, NULL);
}

static bool is_parameter_copy(const Search *search, Value pointer, uint64_t size) {
  Value base = pointer_base(pointer);
  for (guint i = 0; search->kernel && LLVMIsAArgument(base) && i < search->kernel->parameters->len;
       i++)
    if (LLVMGetParam(LLVMGetParamParent(base), i) == base)
      return g_array_index(search->kernel->by_address, bool, i) &&
             is_within(pointer, size,
                       g_array_index(search->kernel->parameters, CuemuParameter, i).size);
  return false;
}

/* Whether a copy or a fill touches only handles and kernel parameters. Any other one must not be
 * split, since it is checked as one access. */
static bool is_private_transfer(const Search *search, Value call, Value pointer, uint64_t limit) {
  if (!LLVMIsAConstantInt(operand(call, 2))) return false;
  uint64_t size = LLVMConstIntGetZExtValue(operand(call, 2));
  if (!is_within(pointer, size, limit)) return false;
  if (is_memory_fill(call)) return true;
  bool receives = operand(call, 0) == pointer;
  Value other = operand(call, receives);
  return g_hash_table_contains(search->handles, pointer_base(other)) ||
         (receives && is_parameter_copy(search, other, size));
}

static bool has_only_plain_uses(const Search *search, Value pointer, uint64_t limit) {
  EACH_USE(use, pointer) {
    Value user = LLVMGetUser(use), moved = LLVMIsAStoreInst(user) ? operand(user, 0) : user;
    bool plain;
    if (accessed_pointer(user))
      plain = moved != pointer && !LLVMGetVolatile(user) &&
              is_within(pointer, LLVMStoreSizeOfType(layout, LLVMTypeOf(moved)), limit);
    else if (is_memory_copy(user) || is_memory_fill(user))
      plain = is_private_transfer(search, user, pointer, limit);
    else if (LLVMIsAGetElementPtrInst(user))
      plain = has_only_plain_uses(search, user, limit);
    else
      plain = calls_prefix(user, "llvm.lifetime.");
    if (!plain) return false;
  }
  return true;
}

static void find_handles(const Search *search, GPtrArray *variables) {
  EACH_ITEM(Value, variable, variables) {
    Type type = LLVMGetAllocatedType(variable);
    bool is_temporary_number = is_of_halves(type) && !metadata_of(variable, UNSET_METADATA);
    if (is_aggregate(type) && (holds_pointer(type) || is_temporary_number) &&
        !would_hide_unset_parts(variable))
      g_hash_table_add(search->handles, variable);
  }
  for (bool shrunk = true; shrunk;) {
    shrunk = false;
    EACH_ITEM(Value, variable, variables) {
      if (g_hash_table_contains(search->handles, variable) &&
          !has_only_plain_uses(search, variable, size_of(LLVMGetAllocatedType(variable))))
        shrunk = g_hash_table_remove(search->handles, variable);
    }
  }
}

/* Returns whether the function has any handle. */
static bool pin_others(const Program *program, Value function) {
  g_autoptr(GHashTable) handles = g_hash_table_new(NULL, NULL);
  g_autoptr(GPtrArray) variables = g_ptr_array_new();
  EACH_IN_BLOCK(instruction, LLVMGetEntryBasicBlock(function)) {
    if (LLVMIsAAllocaInst(instruction)) g_ptr_array_add(variables, instruction);
  }
  find_handles(&(Search){program_kernel(program, function), handles}, variables);
  bool may_start_unset = !sets_bit_fields(function);
  Value after = NULL;
  EACH_ITEM(Value, variable, variables) {
    /* A run of variables is walked only once. */
    if (!variable_at || LLVMGetPreviousInstruction(variable) != variables->pdata[variable_at - 1])
      for (after = variable; LLVMIsAAllocaInst(after);) after = LLVMGetNextInstruction(after);
    LLVMPositionBuilderBefore(builder, after);
    LLVMSetCurrentDebugLocation2(builder, NULL);
    if (!g_hash_table_contains(handles, variable)) {
      CALL(VOID, PIN, variable);
      continue;
    }
    /* Otherwise an unset member would become `undef`. */
    LLVMBuildMemSet(builder, variable, LLVMConstNull(I8),
                    i64(size_of(LLVMGetAllocatedType(variable))), 1);
    if (may_start_unset) start_members_unset(variable);
  }
  return g_hash_table_size(handles);
}

static void remove_pins(Module module) {
  Value pin = LLVMGetNamedFunction(module, PIN);
  if (!pin) return;
  EACH_USE(use, pin) LLVMInstructionEraseFromParent(LLVMGetUser(use));
  LLVMDeleteFunction(pin);
}

void split_handles(Program *program) {
  g_autoptr(GPtrArray) functions = defined_functions(program->module);
  if (program->options.debug) return;
  EACH_ITEM(Value, function, functions) {
    EACH_INSTRUCTION(instruction, function) copy_halves_singly(instruction);
  }
  bool found = true;
  for (int round = 0; found && round < MOST_ROUNDS; round++) {
    found = false;
    EACH_ITEM(Value, function, functions) found |= pin_others(program, function);
    if (found) run_passes_on_short_blocks(program->module, "function(sroa<preserve-cfg>)");
    remove_pins(program->module);
    if (found) run_passes_on_short_blocks(program->module, "function(mem2reg)");
  }
}
