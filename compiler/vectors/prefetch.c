/* Fetching what the next groups or the next block will want. The processor's own prefetcher loses
 * track, since a block visits many rows in turn. */
#include "compiler/ir/pointers.h"
#include "compiler/vectors/access.h"

enum { CACHE_LINE = 64, LEAST_DISTANCE = 256, DEEPEST_ADDRESS = 12 };

/* A constant, a size of the launch or an int parameter, as 64 bits; else NULL. */
static Value launch_constant(const Emitter *emitter, Value value) {
  const Analysis *analysis = emitter->analysis;
  if (LLVMIsACastInst(value) && !LLVMIsATruncInst(value)) value = operand(value, 0);
  if (LLVMTypeOf(value) != I32 && LLVMTypeOf(value) != I64) return NULL;
  Value parameters = thread_argument(analysis, ARGUMENT_PARAMETERS);
  int64_t offset;
  if (LLVMIsALoadInst(value) && pointer_constant_offset(operand(value, 0), parameters, &offset))
    value = LLVMBuildLoad2(builder, LLVMTypeOf(value),
                           build_offset(get_value(emitter, parameters), i64(offset)), "");
  else if (LLVMIsAConstantInt(value) || value == thread_register(analysis, CUEMU_BLOCK_DIM))
    value = get_value(emitter, value);
  else
    return NULL;
  return LLVMBuildSExtOrBitCast(builder, value, I64, "");
}

static Value scaled(Value step, Value factor) {
  return step && factor ? LLVMBuildMul(builder, step, factor, "") : NULL;
}

static Value summed(Value a, Value b) {
  return a && b ? LLVMBuildAdd(builder, a, b, "") : a ? a : b;
}

/* An estimate of how much the value grows when blockIdx.x grows by 1. NULL if it does not seem to
 * depend on it. */
static Value step_per_block(const Emitter *emitter, Value value, unsigned depth) {
  if (value == thread_register(emitter->analysis, CUEMU_BLOCK_IDX)) return i64(1);
  if (!LLVMIsAInstruction(value) || !operand_count(value) || depth++ == DEEPEST_ADDRESS)
    return NULL;
  Value first = operand(value, 0), last = operand(value, operand_count(value) - 1);
  switch (opcode_of(value)) {
  case LLVMSExt:
  case LLVMZExt:
  case LLVMTrunc:
  case LLVMSub: return step_per_block(emitter, first, depth);
  case LLVMAdd:
  case LLVMOr:
    return summed(step_per_block(emitter, first, depth), step_per_block(emitter, last, depth));
  case LLVMGetElementPtr: {
    Value step = step_per_block(emitter, first, depth);
    return summed(step, scaled(step_per_block(emitter, last, depth), i64(step_scale(value))));
  }
  case LLVMMul: {
    Value factor = launch_constant(emitter, last);
    if (factor) return scaled(step_per_block(emitter, first, depth), factor);
    factor = launch_constant(emitter, first);
    return scaled(step_per_block(emitter, last, depth), factor);
  }
  case LLVMShl:
    if (!LLVMIsAConstantInt(last)) return NULL;
    return scaled(step_per_block(emitter, first, depth),
                  i64((uint64_t)1 << constant_operand(value, 1) % 64));
  default: return NULL;
  }
}

void prefetch_ahead(const Emitter *emitter, const Access *access) {
  const Analysis *analysis = emitter->analysis;
  if (own_memory(analysis, access->pointer) || follows_neighbour(access->instruction)) return;
  uint64_t span = access->stride * size_of(access->element) * analysis->lanes;
  Value distance = i64(larger(LEAST_DISTANCE, 2 * span));
  Value step = analysis->abi.fusing_width ? NULL : step_per_block(emitter, access->pointer, 0);
  if (step)
    distance = LLVMBuildSelect(builder, LLVMBuildICmp(builder, LLVMIntSGT, step, distance, ""),
                               step, distance, "");
  for (uint64_t at = 0; at < span; at += CACHE_LINE) {
    Value line = build_offset(build_offset(access->base, distance), i64(at));
    build_intrinsic("llvm.prefetch", VALUES(line, i32(0), i32(3), i32(1)), (Type[]){PTR}, 1);
  }
}
