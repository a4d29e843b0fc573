#include "compiler/lower/context/context.h"
#include "compiler/ir/loops.h"
#include "compiler/ir/pointers.h"

static void describe_access(const Survey *survey, Value instruction) {
  uint32_t site = site_of(instruction);
  if (!site) return;
  if (LLVMIsAStoreInst(instruction) || is_memory_copy(instruction))
    find_sources(survey, instruction);
  if (accessed_pointer(instruction)) {
    context_of(survey, site)->inputs = inputs_of(survey, accessed_pointer(instruction));
    if (LLVMIsAStoreInst(instruction)) describe_store(survey, instruction);
  } else if (is_memory_copy(instruction)) {
    context_of(survey, site)->inputs = inputs_of(survey, operand(instruction, 1));
    context_of(survey, site + 1)->inputs = inputs_of(survey, operand(instruction, 0));
  } else if (is_memory_fill(instruction) || calls(instruction, "__cuemu_atomic")) {
    context_of(survey, site)->inputs = inputs_of(survey, operand(instruction, 0));
  }
}

void describe_contexts(Program *program) {
  g_autoptr(GPtrArray) functions = defined_functions(program->module);
  EACH_ITEM(Value, function, functions) {
    g_autoptr(GPtrArray) loops = find_loops(function);
    g_autoptr(GHashTable) inputs = g_hash_table_new(NULL, NULL);
    Survey survey = {program, function, loops, inputs};
    find_inputs(&survey);
    describe_constructs(&survey);
    EACH_INSTRUCTION(instruction, function) describe_access(&survey, instruction);
  }
}
