/* Writes to constant memory, overlapping copies, and reads through the read-only cache. Each check
 * goes only where the compiler cannot rule the mistake out. */
#include "compiler/instrument/hazards.h"

static bool is_constant(const Program *program, Value root) {
  uint32_t number = variable_number(root);
  return number && program_variable(program, number)->abi.kind == VARIABLE_CONSTANT;
}

static bool is_from_constant(const Program *program, Value pointer) {
  if (!is_pointer(pointer)) return false;
  g_autoptr(GPtrArray) roots = pointer_roots(pointer);
  EACH_ITEM(Value, root, roots) {
    if (is_constant(program, root)) return true;
  }
  return false;
}

static bool lets_constant_escape(const Program *program, Value instruction) {
  unsigned count = LLVMIsAStoreInst(instruction)    ? 1
                   : LLVMIsAReturnInst(instruction) ? operand_count(instruction)
                   : is_device_call(instruction)    ? LLVMGetNumArgOperands(instruction)
                                                    : 0;
  for (unsigned i = 0; i < count; i++)
    if (is_from_constant(program, operand(instruction, i))) return true;
  return false;
}

bool constants_escape(const Program *program, GPtrArray *functions) {
  EACH_ITEM(Value, function, functions) {
    EACH_INSTRUCTION(instruction, function) {
      if (lets_constant_escape(program, instruction)) return true;
    }
  }
  return false;
}

static bool is_from_host(const Checker *checker, Value root) {
  if (LLVMIsALoadInst(root)) return view_of(checker, root) >= 0;
  return LLVMIsAArgument(root) && program_kernel(checker->program, checker->function);
}

static bool is_variable(Value root) { return LLVMIsAAllocaInst(root) || variable_number(root); }

static bool may_be_constant(const Checker *checker, Value pointer) {
  g_autoptr(GPtrArray) roots = pointer_roots(pointer);
  EACH_ITEM(Value, root, roots) {
    bool is_unknown = !is_variable(root) && !is_from_host(checker, root);
    if (is_unknown ? checker->program->constants_escape : is_constant(checker->program, root))
      return true;
  }
  return false;
}

/* The address that the instruction writes, and the site of that write. NULL if there is none. */
static Value written_pointer(const Checker *checker, Value instruction, uint32_t *site) {
  *site = site_of(instruction) + is_memory_copy(instruction);
  AccessKind access = site_entry(&checker->program->sites, *site)->access;
  if (access != ACCESS_WRITE && access != ACCESS_ATOMIC_WRITE) return NULL;
  if (LLVMIsAStoreInst(instruction)) return operand(instruction, 1);
  bool writes_first = is_memory_copy(instruction) || is_memory_fill(instruction) ||
                      calls(instruction, "__cuemu_atomic");
  return writes_first ? operand(instruction, 0) : NULL;
}

static void check_constant_write(const Checker *checker, Value instruction) {
  uint32_t site;
  Value address = written_pointer(checker, instruction, &site);
  if (!address || !may_be_constant(checker, address)) return;
  build_before(instruction);
  HOOK_CALL("cuemu_write_if_constant", address, pointer_root(address), i32(site));
}

static bool is_other_variable(Value root, Value other) {
  return is_variable(root) && root != other && (is_variable(other) || LLVMIsAArgument(other)) &&
         (!variable_number(root) || variable_number(root) != variable_number(other));
}

/* Two aligned copies of a value that is no larger than its alignment cannot overlap in part. */
static bool may_overlap(Value copy) {
  Value to = pointer_root(operand(copy, 0)), from = pointer_root(operand(copy, 1));
  uint64_t alignment = smaller(argument_alignment(copy, 0), argument_alignment(copy, 1));
  if (LLVMIsAConstantInt(operand(copy, 2)) &&
      LLVMConstIntGetZExtValue(operand(copy, 2)) <= alignment)
    return false;
  bool is_local = LLVMIsAAllocaInst(to) || LLVMIsAAllocaInst(from);
  return is_local ? to == from : !is_other_variable(to, from) || !is_other_variable(from, to);
}

static void check_overlap(Value copy) {
  if (!may_overlap(copy)) return;
  build_before(copy);
  HOOK_CALL("hook_check_overlap", operand(copy, 0), pointer_root(operand(copy, 0)),
            operand(copy, 1), operand(copy, 2), i32(site_of(copy) + 1));
}

static void check_non_coherent_read(const Checker *checker, Value read) {
  Value address = operand(read, is_memory_copy(read)), origin = pointer_root(address);
  build_before(read);
  HOOK_CALL("hook_non_coherent_read", address, origin, i32(view_of(checker, origin)),
            i32(site_of(read)));
}

void check_hazards(Checker *checker) {
  EACH_ITEM(Value, instruction, checker->code) {
    if (!site_of(instruction)) continue;
    check_constant_write(checker, instruction);
    if (calls(instruction, "__cuemu_atomic") &&
        location_has_rule(LLVMInstructionGetDebugLoc(instruction), FILE_HAS_LOCAL_ATOMICS))
      site_entry(&checker->program->sites, site_of(instruction))->flags |= SITE_ALLOWS_LOCAL;
    if (LLVMIsAMemCpyInst(instruction)) check_overlap(instruction);
    if (metadata_of(instruction, NON_COHERENT_METADATA))
      check_non_coherent_read(checker, instruction);
  }
}
