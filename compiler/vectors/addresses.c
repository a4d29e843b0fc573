/* Local memory and address arithmetic, in the form that analysis.h describes. */
#include "compiler/ir/pointers.h"
#include "compiler/vectors/analysis.h"

enum { LOCAL_ALIGNMENT = 64, LONGEST_UNROLLED_FILL = 64 };

static Value build_step(Value pointer, Value index, uint64_t scale) {
  index = LLVMBuildIntCast2(builder, index, I64, true, "");
  return LLVMBuildGEP2(builder, LLVMArrayType2(I8, scale), pointer, &index, 1, "");
}

static void split_step(Value address) {
  build_before(address);
  Value pointer = operand(address, 0);
  for (unsigned i = 1; i < operand_count(address); i++) {
    AddressStep step = address_step(address, i);
    if (step.is_member || !LLVMIsNull(step.index))
      pointer = build_step(pointer, step.index, step.scale);
  }
  replace_instruction(address, pointer);
}

void split_address_steps(Value function) {
  EACH_INSTRUCTION(instruction, function) {
    if (LLVMIsAGetElementPtrInst(instruction) && is_pointer(instruction)) split_step(instruction);
  }
}

/* False if the address goes anywhere but into loads, stores and fills. */
static bool find_accesses(Value pointer, GPtrArray *accesses) {
  EACH_USE(use, pointer) {
    Value user = LLVMGetUser(use);
    if (LLVMIsAGetElementPtrInst(user)) {
      if (!find_accesses(user, accesses)) return false;
      continue;
    }
    bool escapes = LLVMIsAStoreInst(user) && operand(user, 0) == pointer;
    if (escapes || !(accessed_pointer(user) || is_memory_fill(user))) return false;
    g_ptr_array_add(accesses, user);
  }
  return true;
}

static bool fills_whole_elements(Value fill, Value alloca, uint64_t size) {
  int64_t offset;
  return LLVMIsNull(operand(fill, 1)) && LLVMIsAConstantInt(operand(fill, 2)) &&
         pointer_constant_offset(operand(fill, 0), alloca, &offset) && offset % size == 0 &&
         constant_operand(fill, 2) % size == 0 &&
         constant_operand(fill, 2) <= LONGEST_UNROLLED_FILL * size;
}

/* Instrumented accesses state no alignment, since they may be faulty, but the steps can show it. */
static bool is_whole_element(Value access, uint64_t size) {
  if (LLVMGetAlignment(access) >= size) return true;
  for (Value step = accessed_pointer(access); !LLVMIsAAllocaInst(step); step = operand(step, 0)) {
    uint64_t count = LLVMIsAConstantInt(operand(step, 1)) ? constant_operand(step, 1) : 1;
    if (count * step_scale(step) % size) return false;
  }
  return true;
}

/* The size of the elements that all the accesses move; 0 if there is no such size. */
static uint64_t element_size(Value alloca, GPtrArray *accesses) {
  uint64_t size = 0;
  EACH_ITEM(Value, access, accesses) {
    if (is_memory_fill(access)) continue;
    uint64_t own = size_of(accessed_type(access));
    if ((size && own != size) || !is_whole_element(access, own)) return 0;
    size = own;
  }
  EACH_ITEM(Value, access, accesses) {
    if (size && is_memory_fill(access) && !fills_whole_elements(access, alloca, size)) return 0;
  }
  return size;
}

/* The lanes' copies of each element lie side by side, so that one vector reaches them all. */
static void interleave(const Analysis *analysis, Value access, Value alloca, Value first,
                       uint64_t size) {
  build_before(access);
  unsigned at = LLVMIsAStoreInst(access) ? 1 : 0;
  Value address = build_step(first, pointer_offset(operand(access, at), alloca), analysis->lanes);
  if (!is_memory_fill(access)) {
    LLVMSetOperand(access, at, address);
    return;
  }
  for (uint64_t offset = 0; offset < constant_operand(access, 2); offset += size)
    LLVMBuildStore(builder, LLVMConstNull(LLVMIntTypeInContext(context, 8 * size)),
                   build_step(address, i64(offset), analysis->lanes));
  replace_instruction(access, NULL);
}

static void place_local(Analysis *analysis, Value alloca) {
  g_autoptr(GPtrArray) accesses = g_ptr_array_new();
  uint64_t element = find_accesses(alloca, accesses) ? element_size(alloca, accesses) : 0;
  uint64_t bytes = round_up(size_of(LLVMGetAllocatedType(alloca)) * constant_operand(alloca, 0),
                            larger(element, LLVMGetAlignment(alloca)));
  uint64_t start =
      round_up(analysis->abi.local_bytes, larger(LOCAL_ALIGNMENT, LLVMGetAlignment(alloca)));
  analysis->abi.local_bytes = round_up(start + bytes * analysis->lanes, LOCAL_ALIGNMENT);
  build_before(alloca);
  Value first = build_step(build_offset(thread_argument(analysis, ARGUMENT_LOCALS), i64(start)),
                           thread_argument(analysis, ARGUMENT_LANE), element ? element : bytes);
  if (element)
    EACH_ITEM(Value, access, accesses) interleave(analysis, access, alloca, first, element);
  LLVMReplaceAllUsesWith(alloca, first);
}

void place_locals(Analysis *analysis) {
  g_autoptr(GPtrArray) allocas = g_ptr_array_new();
  EACH_INSTRUCTION(instruction, analysis->thread) {
    if (LLVMIsAAllocaInst(instruction)) g_ptr_array_add(allocas, instruction);
  }
  EACH_ITEM(Value, alloca, allocas) {
    place_local(analysis, alloca);
    replace_instruction(alloca, NULL);
  }
}
