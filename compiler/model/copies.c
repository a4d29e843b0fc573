/* Traces a value through copies of local structs and arrays. nvcc keeps those in registers and sees
 * through them, while here they stay in memory until they have been instrumented. */
#include "compiler/ir/pointers.h"
#include "compiler/model/model.h"

enum { LONGEST_SEARCH = 400 };

/* Some bytes of a local variable, as they are just before an instruction. */
typedef struct {
  Value variable, before;
  int64_t offset, size;
} Cell;

static Value part_of(Value whole, int64_t offset, Type type, unsigned *steps);

/* The instruction that always runs just before this one, or NULL where several paths meet. */
static Value instruction_before(Value instruction) {
  Value previous = LLVMGetPreviousInstruction(instruction);
  if (previous) return previous;
  LLVMUseRef use = LLVMGetFirstUse(LLVMBasicBlockAsValue(LLVMGetInstructionParent(instruction)));
  return use && !LLVMGetNextUse(use) ? LLVMIsAInstruction(LLVMGetUser(use)) : NULL;
}

static bool move_to(Cell *cell, Value pointer, int64_t offset) {
  cell->variable = pointer_base(pointer);
  bool known = LLVMIsAAllocaInst(cell->variable) &&
               pointer_constant_offset(pointer, cell->variable, &cell->offset);
  cell->offset += offset;
  return known;
}

static bool leaves_variables_alone(Value call) {
  Value callee = callee_of(call);
  if (!callee || !LLVMIsDeclaration(callee)) return false;
  for (unsigned at = 0; at < LLVMGetNumArgOperands(call); at++)
    if (is_pointer(operand(call, at))) return false;
  return true;
}

typedef enum { MISSES, COVERS, MAY_TOUCH } Reach;

/* With COVERS, `*offset` is where the cell lies in what is written. */
static Reach reach_of(Value instruction, const Cell *cell, int64_t *offset) {
  bool is_store = LLVMIsAStoreInst(instruction);
  if (!is_store && !is_memory_copy(instruction))
    return !LLVMIsACallInst(instruction) || leaves_variables_alone(instruction) ? MISSES
                                                                                : MAY_TOUCH;
  Value pointer = operand(instruction, is_store), base = pointer_base(pointer);
  if (base != cell->variable)
    return LLVMIsAAllocaInst(base) || LLVMIsAArgument(base) || LLVMIsAConstant(base) ? MISSES
                                                                                     : MAY_TOUCH;
  int64_t start;
  if (!pointer_constant_offset(pointer, base, &start) ||
      (!is_store && !LLVMIsAConstantInt(operand(instruction, 2))))
    return MAY_TOUCH;
  int64_t size = is_store ? (int64_t)size_of(LLVMTypeOf(operand(instruction, 0)))
                          : LLVMConstIntGetSExtValue(operand(instruction, 2));
  *offset = cell->offset - start;
  if (*offset >= size || *offset + cell->size <= 0) return MISSES;
  return *offset >= 0 && *offset + cell->size <= size ? COVERS : MAY_TOUCH;
}

static Value stored_in(Value load, int64_t offset, Type type, unsigned *steps) {
  Cell cell = {.before = load, .size = (int64_t)size_of(type)};
  if (LLVMGetVolatile(load) || !move_to(&cell, operand(load, 0), offset)) return NULL;
  while (++*steps < LONGEST_SEARCH && (cell.before = instruction_before(cell.before))) {
    Reach reach = reach_of(cell.before, &cell, &offset);
    if (reach == MISSES) continue;
    if (reach == MAY_TOUCH) break;
    if (LLVMIsAStoreInst(cell.before)) return part_of(operand(cell.before, 0), offset, type, steps);
    if (!move_to(&cell, operand(cell.before, 1), offset)) break;
  }
  return NULL;
}

/* The byte offset of the member that an extractvalue or an insertvalue names. */
static int64_t named_offset(Value instruction) {
  Type type = LLVMTypeOf(operand(instruction, 0));
  uint64_t offset = 0;
  for (unsigned i = 0; i < LLVMGetNumIndices(instruction); i++) {
    offset += member_offset(type, LLVMGetIndices(instruction)[i]);
    type = member_type(type, LLVMGetIndices(instruction)[i]);
  }
  return (int64_t)offset;
}

/* The earliest known value of `type` that lies at `offset` in `whole`; else NULL. */
static Value part_of(Value whole, int64_t offset, Type type, unsigned *steps) {
  Value earlier = NULL;
  if (LLVMIsALoadInst(whole)) {
    earlier = stored_in(whole, offset, type, steps);
  } else if (LLVMIsAExtractValueInst(whole)) {
    earlier = part_of(operand(whole, 0), offset + named_offset(whole), type, steps);
  } else if (LLVMIsAInsertValueInst(whole)) {
    int64_t within = offset - named_offset(whole);
    bool is_inserted = within >= 0 && (uint64_t)within < size_of(LLVMTypeOf(operand(whole, 1)));
    earlier = part_of(operand(whole, is_inserted), is_inserted ? within : offset, type, steps);
  }
  return earlier || LLVMTypeOf(whole) != type ? earlier : whole;
}

Value original_of(Value scalar) { return part_of(scalar, 0, LLVMTypeOf(scalar), &(unsigned){0}); }
