#include "compiler/lower/idioms.h"
#include "abi/abi.h"
#include "compiler/ir/pointers.h"
#include "compiler/lower/carving/carving.h"

enum { DEEPEST_COMPARISON = 8 };

/* Whether the two values are computed by the same operations from the same inputs. */
static bool are_alike(Value a, Value b, unsigned depth) {
  a = without_labels(a);
  b = without_labels(b);
  if (a == b) return true;
  LLVMOpcode opcode = opcode_of(a);
  if (!depth || !opcode || opcode == LLVMPHI || opcode == LLVMAlloca || opcode != opcode_of(b) ||
      operand_count(a) != operand_count(b))
    return false;
  for (unsigned i = 0; i < operand_count(a); i++)
    if (!are_alike(operand(a, i), operand(b, i), depth - 1)) return false;
  return true;
}

typedef struct {
  Value address;
  GHashTable *seen;
  GPtrArray *cas_loads;
} Search;

static void follow_value(const Search *search, Value value);
static void follow_stores(const Search *search, Value pointer);

static void follow_read(const Search *search, Value read, Value pointer) {
  if (LLVMIsAAllocaInst(pointer_base(pointer)))
    follow_stores(search, pointer_base(pointer));
  else if (are_alike(pointer, search->address, DEEPEST_COMPARISON) &&
           !g_ptr_array_find(search->cas_loads, read, NULL))
    g_ptr_array_add(search->cas_loads, read);
}

static void follow_stores(const Search *search, Value pointer) {
  if (!g_hash_table_add(search->seen, pointer)) return;
  EACH_USE(use, pointer) {
    Value user = LLVMGetUser(use);
    if (LLVMIsAGetElementPtrInst(user))
      follow_stores(search, user);
    else if (LLVMIsAStoreInst(user) && operand(user, 1) == pointer)
      follow_value(search, operand(user, 0));
    else if (is_memory_copy(user) && operand(user, 0) == pointer)
      follow_read(search, user, operand(user, 1));
  }
}

static void follow_value(const Search *search, Value value) {
  if (!LLVMIsAInstruction(value) || LLVMIsAAllocaInst(value) || calls(value, "__cuemu_atomic") ||
      !g_hash_table_add(search->seen, value))
    return;
  if (LLVMIsALoadInst(value))
    follow_read(search, value, operand(value, 0));
  else
    for (unsigned i = 0; i < operand_count(value); i++) follow_value(search, operand(value, i));
}

/* NULL unless the instruction is a compare-and-swap. */
static Value expected_by(Value instruction) {
  if (LLVMIsAAtomicCmpXchgInst(instruction)) return operand(instruction, 1);
  bool swaps =
      calls(instruction, "__cuemu_atomic") && LLVMIsAConstantInt(operand(instruction, 3)) &&
      CUEMU_ATOMIC_OP(LLVMConstIntGetZExtValue(operand(instruction, 3))) == CUEMU_ATOMIC_CAS;
  return swaps ? operand(instruction, 2) : NULL;
}

void find_cas_loads(Value function, GPtrArray *cas_loads) {
  EACH_INSTRUCTION(swap, function) {
    if (!expected_by(swap)) continue;
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    follow_value(&(Search){operand(swap, 0), seen, cas_loads}, expected_by(swap));
  }
}

bool tests_and_sets(Value atomic) {
  unsigned op = CUEMU_ATOMIC_OP(LLVMConstIntGetZExtValue(operand(atomic, 3)));
  if (op == CUEMU_ATOMIC_CAS)
    return LLVMIsConstant(operand(atomic, 1)) || LLVMIsConstant(operand(atomic, 2));
  return op == CUEMU_ATOMIC_OR || (op == CUEMU_ATOMIC_EXCH && LLVMIsConstant(operand(atomic, 1)));
}

static bool reaches_branch(Value value, GHashTable *seen) {
  if (!g_hash_table_add(seen, value)) return false;
  EACH_USE(use, value) {
    Value user = LLVMGetUser(use);
    if (LLVMIsATerminatorInst(user)) return true;
    if (LLVMIsAStoreInst(user)) {
      Value local = LLVMIsAAllocaInst(pointer_base(operand(user, 1)));
      if (local && reaches_branch(local, seen)) return true;
    } else if (!calls(user, "__cuemu_atomic") && reaches_branch(user, seen)) {
      return true;
    }
  }
  return false;
}

static bool is_volatile(Value instruction) {
  return accessed_pointer(instruction) && LLVMGetVolatile(instruction) &&
         !LLVMIsAAllocaInst(pointer_base(accessed_pointer(instruction)));
}

static bool is_poll(Value instruction) {
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  return LLVMIsALoadInst(instruction) && reaches_branch(instruction, seen);
}

void find_flag_accesses(Value function, GHashTable *accesses) {
  g_autoptr(GPtrArray) polled = g_ptr_array_new();
  EACH_INSTRUCTION(instruction, function) {
    if (!is_volatile(instruction) || !is_poll(instruction)) continue;
    g_hash_table_add(accesses, instruction);
    g_ptr_array_add(polled, accessed_pointer(instruction));
  }
  EACH_INSTRUCTION(instruction, function) {
    if (!LLVMIsAStoreInst(instruction) || !is_volatile(instruction)) continue;
    EACH_ITEM(Value, pointer, polled) {
      if (are_alike(pointer, accessed_pointer(instruction), DEEPEST_COMPARISON))
        g_hash_table_add(accesses, instruction);
    }
  }
}

bool has_fence(Value function) {
  EACH_INSTRUCTION(instruction, function) {
    if (calls(instruction, "__cuemu_fence")) return true;
  }
  return false;
}
