/* A GPU has few atomics for a byte or a short. Libraries and users build them from a loop that
 * swaps the whole word around the value, and keeps the other bytes as they are. Those bytes may lie
 * outside the array, be uninitialised, or belong to another thread. So each such atomic gets a note
 * that tells the checks which bytes are meant. */
#include "compiler/ir/pointers.h"
#include "compiler/lower/lower.h"

enum { LONGEST_CHAIN = 12 };

/* A pointer that is `exact` with the bits of `mask` cleared. `exact` is NULL for any other. */
typedef struct {
  Value exact;
  uint64_t mask;
} Rounding;

static Rounding low_bits_of(Value bits, bool is_complement) {
  while (opcode_of(bits) == LLVMZExt || opcode_of(bits) == LLVMSExt || opcode_of(bits) == LLVMTrunc)
    bits = operand(bits, 0);
  if (opcode_of(bits) != LLVMAnd || !LLVMIsAConstantInt(operand(bits, 1)) ||
      opcode_of(operand(bits, 0)) != LLVMPtrToInt)
    return (Rounding){0};
  uint64_t mask = LLVMConstIntGetSExtValue(operand(bits, 1)) ^ -(uint64_t)is_complement;
  return (Rounding){mask && mask < 4 ? operand(operand(bits, 0), 0) : NULL, mask};
}

/* The forms are `p & ~3`, and `p - (p & 3)` with an integer or with a pointer to bytes. */
static Rounding rounding_of(Value pointer) {
  bool is_cast = opcode_of(pointer) == LLVMIntToPtr;
  if (!is_cast && (!LLVMIsAGetElementPtrInst(pointer) || operand_count(pointer) != 2 ||
                   LLVMGetGEPSourceElementType(pointer) != I8))
    return (Rounding){0};
  Value number = operand(pointer, !is_cast);
  if (opcode_of(number) != LLVMSub) return is_cast ? low_bits_of(number, true) : (Rounding){0};
  Rounding rounding = low_bits_of(operand(number, 1), false);
  Value from = operand(number, 0);
  bool is_same = is_cast ? opcode_of(from) == LLVMPtrToInt && operand(from, 0) == rounding.exact
                         : from == i64(0) && operand(pointer, 0) == rounding.exact;
  return is_same ? rounding : (Rounding){0};
}

static bool is_same_address(Value user) {
  return LLVMIsAGetElementPtrInst(user) && operand_count(user) == 2 && operand(user, 1) == i64(0);
}

static void inline_receivers(Value pointer, GHashTable *seen) {
  if (!g_hash_table_add(seen, pointer)) return;
  EACH_USE(use, pointer) {
    Value call = LLVMGetUser(use), callee = callee_of(call);
    if (is_same_address(call)) inline_receivers(call, seen);
    if (!callee || LLVMIsDeclaration(callee) || has_function_attribute(callee, "noinline"))
      continue;
    add_function_attribute(callee, "alwaysinline");
    for (unsigned i = 0; i < LLVMCountParams(callee); i++)
      if (operand(call, i) == pointer) inline_receivers(LLVMGetParam(callee, i), seen);
  }
}

void inline_widened_atomics(Value function) {
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  EACH_INSTRUCTION(instruction, function) {
    if (rounding_of(instruction).exact) inline_receivers(instruction, seen);
  }
}

/* Whether the value decides how far a mask of 16 bits is shifted. */
static bool places_short(Value value, unsigned depth) {
  EACH_USE(use, value) {
    Value user = LLVMGetUser(use);
    if (opcode_of(user) == LLVMShl && operand(user, 0) == i32(UINT16_MAX)) return true;
    bool computes = LLVMIsABinaryOperator(user) || LLVMIsACastInst(user) || LLVMIsASelectInst(user);
    if (depth && computes && !is_pointer(user) && places_short(user, depth - 1)) return true;
  }
  return false;
}

static bool is_needed(Value call, unsigned argument) {
  Value callee = callee_of(call);
  if (!callee || LLVMIsDeclaration(callee)) return true;
  if (argument >= LLVMCountParams(callee)) return false;
  EACH_USE(use, LLVMGetParam(callee, argument)) {
    if (!metadata_of(LLVMGetUser(use), UNCHECKED_METADATA)) return true;
  }
  return false;
}

/* Whether the new word may depend on the old value, which has to be shifted out of the old word. */
static bool uses_old_value(Value value, unsigned depth) {
  if (!LLVMIsAInstruction(value) || LLVMIsAPHINode(value) || LLVMIsALoadInst(value) ||
      calls(value, "__cuemu_atomic"))
    return false;
  if (!depth || opcode_of(value) == LLVMLShr) return true;
  for (unsigned i = 0; i < operand_count(value); i++)
    if (is_needed(value, i) && uses_old_value(operand(value, i), depth - 1)) return true;
  return false;
}

static bool is_atomic(Value call, unsigned op) {
  if (!calls(call, "__cuemu_atomic") || !LLVMIsAConstantInt(operand(call, 3))) return false;
  uint64_t how = LLVMConstIntGetZExtValue(operand(call, 3));
  return CUEMU_ATOMIC_OP(how) == op && CUEMU_ATOMIC_BYTES(how) <= 4;
}

static void find_atomics(Value word, GPtrArray *atomics) {
  EACH_USE(use, word) {
    Value user = LLVMGetUser(use);
    if (is_same_address(user))
      find_atomics(user, atomics);
    else if (is_atomic(user, CUEMU_ATOMIC_LOAD) ||
             (is_atomic(user, CUEMU_ATOMIC_CAS) && !LLVMIsConstant(operand(user, 2))))
      g_ptr_array_add(atomics, user);
  }
}

/* Whether a library's loop only stores. Users take the old value out in too many ways to tell. */
static bool only_stores(const GPtrArray *atomics) {
  bool swaps = false;
  EACH_ITEM(Value, user, atomics) {
    if (!is_atomic(user, CUEMU_ATOMIC_CAS)) continue;
    if (!(site_at(LLVMInstructionGetDebugLoc(user)).flags & SITE_LIBRARY) ||
        uses_old_value(operand(user, 1), LONGEST_CHAIN))
      return false;
    swaps = true;
  }
  return swaps;
}

static void note_part(Value atomic, Rounding rounding, unsigned bytes, bool stores) {
  build_before(atomic);
  Value within = LLVMBuildAnd(builder, LLVMBuildPtrToInt(builder, rounding.exact, I64, ""),
                              i64(rounding.mask), "");
  /* As an offset from the exact pointer, the address tells which array is meant. */
  LLVMSetOperand(atomic, 0, build_offset(rounding.exact, LLVMBuildNeg(builder, within, "")));
  CALL(VOID, "__cuemu_note_part", LLVMBuildTrunc(builder, within, I32, ""), i32(bytes),
       i32(stores));
  set_metadata(atomic, WIDENED_METADATA, 1);
}

static void note_atomics_on(Value word) {
  Rounding rounding = rounding_of(word);
  bool is_short = rounding.mask == 2 || places_short(rounding.exact, LONGEST_CHAIN);
  g_autoptr(GPtrArray) atomics = g_ptr_array_new();
  find_atomics(word, atomics);
  bool stores = only_stores(atomics);
  EACH_ITEM(Value, atomic, atomics) {
    note_part(atomic, rounding, is_short && rounding.mask != 1 ? 2 : 1, stores);
  }
}

void note_widened_atomics(Program *program) {
  g_autoptr(GPtrArray) words = g_ptr_array_new();
  EACH_FUNCTION(function, program->module) {
    EACH_INSTRUCTION(instruction, function) {
      if (rounding_of(instruction).exact) g_ptr_array_add(words, instruction);
    }
  }
  EACH_ITEM(Value, word, words) note_atomics_on(word);
}
