/* Splits each load or store of a whole struct into one for each member, so that the engines see
 * only scalars. */
#include "compiler/ir/pointers.h"
#include "compiler/lower/lower.h"

static void imitate(Value piece, Value whole, uint64_t offset) {
  uint64_t alignment = LLVMGetAlignment(whole) | offset;
  LLVMSetAlignment(piece, alignment & -alignment);
  LLVMSetVolatile(piece, LLVMGetVolatile(whole));
  set_metadata(piece, WHOLE_COPY_METADATA, 1);
}

static Value load_pieces(Value load, Type type, uint64_t offset) {
  if (!is_aggregate(type)) {
    Value piece = LLVMBuildLoad2(builder, type, build_offset(operand(load, 0), i64(offset)), "");
    imitate(piece, load, offset);
    return piece;
  }
  Value whole = LLVMConstNull(type);
  for (unsigned i = 0; i < member_count(type); i++)
    whole = LLVMBuildInsertValue(
        builder, whole, load_pieces(load, member_type(type, i), offset + member_offset(type, i)), i,
        "");
  return whole;
}

static void store_pieces(Value store, Value value, uint64_t offset) {
  Type type = LLVMTypeOf(value);
  if (!is_aggregate(type)) {
    imitate(LLVMBuildStore(builder, value, build_offset(operand(store, 1), i64(offset))), store,
            offset);
    return;
  }
  for (unsigned i = 0; i < member_count(type); i++)
    store_pieces(store, LLVMBuildExtractValue(builder, value, i, ""),
                 offset + member_offset(type, i));
}

static void split(Value instruction) {
  if (!accessed_pointer(instruction) || metadata_of(instruction, UNCHECKED_METADATA)) return;
  Value value = LLVMIsALoadInst(instruction) ? instruction : operand(instruction, 0);
  Type type = LLVMTypeOf(value);
  build_before(instruction);
  if (!is_aggregate(type)) {
    if (size_of(type) > CUEMU_MAX_ACCESS)
      fail_at(instruction, "vectors of more than %d bytes are not supported", CUEMU_MAX_ACCESS);
    /* clang itself stores a returned struct member by member. */
    if (LLVMIsAExtractValueInst(value) && LLVMIsACallInst(operand(value, 0)))
      set_metadata(instruction, WHOLE_COPY_METADATA, 1);
  } else if (value == instruction) {
    replace_instruction(instruction, load_pieces(instruction, type, 0));
  } else {
    store_pieces(instruction, value, 0);
    replace_instruction(instruction, NULL);
  }
}

void split_aggregate_accesses(Program *program) {
  EACH_FUNCTION(function, program->module) {
    EACH_INSTRUCTION(instruction, function) split(instruction);
  }
}
