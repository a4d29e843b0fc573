/* Checks the subscripts on rows and members that compiler/annotate/ has found.
 *
 * Forming an address is never a fault, so the test stands at each access. It covers the subscripts
 * that lead straight to the access: arithmetic on the pointer makes it a pointer into flat memory.
 * The access is carried out whatever the test says, as it is on a GPU. */
#include "compiler/instrument/checker.h"
#include "compiler/ir/values.h"

/* On a call or a return: a bit for each operand that another function is sure to access. */
#define ACCESSED_METADATA "cuemu.accessed"

/* Recursion is followed only this far. */
enum { MOST_CALLS = 4, MOST_OPERANDS = 32 };

/* Whether the step picks a part of what its base points to, and does not move on to another. */
static bool stays_within(Value step) {
  return opcode_of(step) == LLVMGetElementPtr && LLVMIsAConstantInt(operand(step, 1)) &&
         LLVMIsNull(operand(step, 1));
}

/* ---- References that cross a call ---- */

static bool is_accessed_in(Value pointer, BasicBlock block, unsigned depth);

static bool callee_accesses(Value call, unsigned at, unsigned depth) {
  Value callee = callee_of(call);
  return depth < MOST_CALLS && callee && !LLVMIsDeclaration(callee) &&
         at < LLVMCountParams(callee) &&
         is_accessed_in(LLVMGetParam(callee, at), LLVMGetEntryBasicBlock(callee), depth + 1);
}

static bool all_callers_access(Value function, unsigned depth) {
  EACH_USE(use, function) {
    Value call = LLVMGetUser(use);
    if (depth >= MOST_CALLS || !LLVMIsACallInst(call) || callee_of(call) != function ||
        !is_accessed_in(call, LLVMGetInstructionParent(call), depth + 1))
      return false;
  }
  return LLVMGetFirstUse(function) && !function_tag(function, POINTED_TO_TAG);
}

static bool accesses(Value user, Value pointer, unsigned depth) {
  if (accessed_pointer(user)) return accessed_pointer(user) == pointer;
  if (calls(user, "__cuemu_atomic")) return true;
  if (is_memory_copy(user) || is_memory_fill(user))
    return LLVMIsAConstantInt(operand(user, 2)) && !LLVMIsNull(operand(user, 2));
  if (LLVMIsAReturnInst(user)) return all_callers_access(function_of(user), depth);
  if (stays_within(user)) return is_accessed_in(user, LLVMGetInstructionParent(user), depth);
  for (unsigned at = 0; LLVMIsACallInst(user) && at < LLVMGetNumArgOperands(user); at++)
    if (operand(user, at) == pointer && callee_accesses(user, at, depth)) return true;
  return false;
}

static bool is_accessed_in(Value pointer, BasicBlock block, unsigned depth) {
  EACH_USE(use, pointer) {
    Value user = LLVMGetUser(use);
    if (LLVMGetInstructionParent(user) == block && accesses(user, pointer, depth)) return true;
  }
  return false;
}

static uint32_t accessed_operands(Value instruction) {
  bool returns = LLVMIsAReturnInst(instruction);
  uint32_t mask = 0;
  for (unsigned at = 0; at < smaller(operand_count(instruction), MOST_OPERANDS); at++)
    if (stays_within(operand(instruction, at)) &&
        (returns ? all_callers_access(function_of(instruction), 0)
                 : callee_accesses(instruction, at, 0)))
      mask |= 1U << at;
  return mask;
}

void find_accessed_references(GPtrArray *functions) {
  EACH_ITEM(Value, function, functions) {
    EACH_INSTRUCTION(instruction, function) {
      if (!LLVMIsAReturnInst(instruction) && !is_device_call(instruction)) continue;
      uint32_t mask = accessed_operands(instruction);
      if (mask) set_metadata(instruction, ACCESSED_METADATA, mask);
    }
  }
}

/* ---- The tests ---- */

static Value index_of(Value step) {
  return LLVMBuildIntCast2(builder, operand(step, operand_count(step) - 1), I64, true, "");
}

static Value length_of(Value step) {
  return i64(is_subscript(step) ? LLVMGetArrayLength2(LLVMGetGEPSourceElementType(step))
                                : subscript_length(step));
}

static Value descriptor_constant(const Checker *checker, const char *bytes, unsigned size) {
  g_autofree char *digest =
      g_compute_checksum_for_data(G_CHECKSUM_SHA1, (const guchar *)bytes, size);
  g_autofree char *name = g_strconcat("cuemu.subscript.", digest, NULL);
  Module module = LLVMGetGlobalParent(checker->function);
  Value global = LLVMGetNamedGlobal(module, name);
  if (global) return global;
  global = add_constant(module, LLVMConstStringInContext2(context, bytes, size, true), name);
  LLVMSetAlignment(global, _Alignof(CuemuSubscript));
  return global;
}

static bool is_held_to_length(Value step, Value instruction) {
  const char *bytes = subscript_descriptor(step, &(unsigned){0});
  return bytes && !is_in_first_row(step) &&
         (!bytes[offsetof(CuemuSubscript, is_in_library)] || LLVMIsAReturnInst(instruction) ||
          !is_library_code(instruction));
}

/* See cuemu_subscript_fault. */
static uint32_t written_at(Checker *checker, Value instruction, Value step, uint32_t site) {
  if (is_library_code(step)) return 0;
  if (LLVMIsAReturnInst(instruction)) return site;
  CuemuSite subscript = user_site_of(step), access = user_site_of(instruction);
  if (subscript.file == access.file && subscript.line == access.line) return 0;
  return site_add(&checker->program->sites, step, 1);
}

static void test_step(Checker *checker, Value instruction, Value step, Value origin,
                      Value may_be_outside, uint32_t site) {
  unsigned size;
  const char *bytes = subscript_descriptor(step, &size);
  /* Passing on a local variable's address would keep it out of registers. */
  Local *local = local_of(checker, step);
  HOOK_CALL("hook_subscript", may_be_outside, descriptor_constant(checker, bytes, size),
            index_of(step), length_of(step), local ? LLVMConstNull(PTR) : origin,
            pointer_offset(step, origin), i32(local ? local_variable(checker, local) : 0),
            i32(site), i32(written_at(checker, instruction, step, site)));
}

static uint64_t picked_size(Value step) {
  Type type = LLVMGetGEPSourceElementType(step);
  return size_of(
      member_type(type, is_subscript(step) ? 0 : LLVMConstIntGetZExtValue(operand(step, 2))));
}

/* Whether each step picks a part of the one before, from the whole shared array down to the bytes
 * that are accessed. The access is then within the array if each index is within its length. */
static bool steps_are_nested(const Side *side, Value instruction) {
  Value step = side->address;
  uint64_t size = side->size;
  for (; step != side->origin; step = operand(step, 0)) {
    if (!stays_within(step) || operand_count(step) != 3 ||
        !is_aggregate(LLVMGetGEPSourceElementType(step)) ||
        (step == side->address ? size > picked_size(step) : size != picked_size(step)))
      return false;
    size = size_of(LLVMGetGEPSourceElementType(step));
    /* Any other subscript may leave its length in correct code, as in tile[0][i]. */
    if (is_subscript(step) && !is_held_to_length(step, instruction) &&
        !LLVMIsAConstantInt(operand(step, 2)) && operand(step, 0) != side->origin)
      return false;
  }
  return size == LLVMConstIntGetZExtValue(side->limit);
}

/* Tiles are accessed in the innermost loops, so their subscripts replace the test of the offset
 * and do not add to it. */
static bool can_replace_bounds(const Side *side, Value instruction) {
  return side->limit && LLVMIsAConstantInt(side->limit) && side->size && !side->is_volatile &&
         steps_are_nested(side, instruction);
}

static Value all_fit(Value address) {
  Value all = LLVMConstInt(I1, true, false);
  for (Value step = address; stays_within(step); step = operand(step, 0))
    if (is_subscript(step))
      all = binary(LLVMAnd, all, compare(LLVMIntULT, index_of(step), length_of(step)));
  return all;
}

void check_subscripts(Checker *checker, Value instruction, Side *side) {
  Value step = side->address;
  for (; stays_within(step); step = operand(step, 0)) {
    if (!is_held_to_length(step, instruction)) continue;
    if (can_replace_bounds(side, instruction)) {
      side->access = instruction;
      side->element = side->address;
      side->fits = all_fit(side->address);
      return;
    }
    test_step(checker, instruction, step, side->origin, LLVMConstInt(I1, true, false),
              fault_site(checker, instruction, side));
  }
  /* A subscript on a pointer to a row. */
  if (is_held_to_length(step, instruction))
    test_step(checker, instruction, step, side->origin, LLVMConstInt(I1, true, false),
              fault_site(checker, instruction, side));
}

/* The optimiser moves these tests into the slow path, where the place is scratch memory. */
void report_subscripts(Checker *checker, const Side *side) {
  for (Value step = side->element; stays_within(step); step = operand(step, 0))
    if (subscript_descriptor(step, &(unsigned){0}))
      test_step(checker, side->access, step, side->origin,
                compare(LLVMIntNE, side->place, side->address), side->site);
}

void check_passed_subscripts(Checker *checker, Value instruction, Value pointer, Value origin) {
  uint32_t mask = metadata_of(instruction, ACCESSED_METADATA);
  for (unsigned at = 0; mask; at++, mask >>= 1) {
    if (!(mask & 1) || operand(instruction, at) != pointer) continue;
    check_subscripts(checker, instruction,
                     &(Side){.address = pointer, .origin = origin, .site = site_of(instruction)});
    return;
  }
}
