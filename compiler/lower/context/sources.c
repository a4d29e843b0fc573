/* The loads that a stored value comes from, so that a trace can show what flows into a tile. */
#include "compiler/ir/pointers.h"
#include "compiler/lower/context/context.h"

/* As in updates.c, long expressions must cost no more than short ones. */
enum { MOST_STEPS = 32 };

typedef struct {
  const Survey *survey;
  uint32_t *sources;
  unsigned count, steps;
} Search;

/* Lowering adds such steps, which say nothing of the array's type. */
static bool is_step_in_bytes(Value step) {
  return LLVMGetGEPSourceElementType(step) == I8 && LLVMIsAConstant(operand(step, 1));
}

/* By the first subscript on the way from the array to the address; 0 if there is none. */
static uint32_t element_size_of(Value pointer) {
  Type element = NULL;
  for (; opcode_of(pointer) == LLVMGetElementPtr; pointer = operand(pointer, 0))
    if (!is_step_in_bytes(pointer)) element = LLVMGetGEPSourceElementType(pointer);
  while (element && LLVMGetTypeKind(element) == LLVMArrayTypeKind)
    element = LLVMGetElementType(element);
  return element ? size_of(element) : 0;
}

/* For a struct that is filled whole in one place, as by `float4 four = in[i]`: that copy. */
static Value only_filler_of(Value variable) {
  Value filler = NULL;
  EACH_USE(use, variable) {
    Value user = LLVMGetUser(use);
    if (!is_memory_copy(user) || operand(user, 0) != variable) continue;
    if (filler) return NULL;
    filler = user;
  }
  return filler;
}

static Value pointer_read_by(Value read) { return operand(read, is_memory_copy(read)); }

static void add_source(Search *search, Value read) {
  Value base = pointer_base(pointer_read_by(read));
  if (LLVMIsAAllocaInst(base)) read = only_filler_of(base);
  uint32_t site = read ? site_of(read) : 0;
  if (!site || search->count == CUEMU_MAX_SOURCES || site == search->sources[0]) return;
  search->sources[search->count++] = site;
  context_of(search->survey, site)->element_size = element_size_of(pointer_read_by(read));
}

static void search_from(Search *search, Value value) {
  if (!LLVMIsAInstruction(value) || LLVMIsACmpInst(value) || ++search->steps > MOST_STEPS) return;
  if (LLVMIsALoadInst(value))
    add_source(search, value);
  else if (!site_of(value))
    for (unsigned i = 0; i < operand_count(value); i++) search_from(search, operand(value, i));
}

void find_sources(const Survey *survey, Value write) {
  bool is_copy = is_memory_copy(write);
  Search search = {survey, .sources = context_of(survey, site_of(write) + is_copy)->sources};
  if (is_copy)
    add_source(&search, write);
  else
    search_from(&search, operand(write, 0));
}
