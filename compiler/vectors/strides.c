/* How the lanes of a load or a store lie in memory. */
#include "compiler/ir/pointers.h"
#include "compiler/vectors/analysis.h"

enum { DEEPEST_INDEX = 6, NEAR_BYTES = 64, LONGEST_SEARCH = 200 };

Value own_memory(const Analysis *analysis, Value pointer) {
  Value root = pointer_root(pointer);
  bool is_own = root == thread_argument(analysis, ARGUMENT_SHARED) ||
                root == thread_argument(analysis, ARGUMENT_LOCALS);
  return is_own ? root : NULL;
}

unsigned short_stride(const Analysis *analysis, Value access) {
  Shape shape = shape_of(analysis, accessed_pointer(access));
  int64_t size = (int64_t)size_of(accessed_type(access));
  if (shape.kind == SHAPE_VARYING || !is_whole_bytes(accessed_type(access)) || shape.stride % size)
    return 0;
  uint64_t elements = shape.stride / size;
  return elements <= LONGEST_SHORT_STRIDE ? elements : 0;
}

/* A heuristic for indices that usually rise by 1 from lane to lane, such as `min(x, width - 1)` and
 * `i % width`. */
static bool mostly_counts_up(const Analysis *analysis, Value index, unsigned depth) {
  Shape shape = shape_of(analysis, index);
  if (shape.kind != SHAPE_VARYING) return shape.stride == 1;
  if (LLVMIsAArgument(index)) return index == thread_register(analysis, CUEMU_THREAD_IDX);
  LLVMOpcode opcode = opcode_of(index);
  bool scatters = opcode == LLVMLoad || opcode == LLVMMul || opcode == LLVMShl ||
                  opcode == LLVMLShr || opcode == LLVMAShr || opcode == LLVMSDiv ||
                  opcode == LLVMUDiv || opcode == LLVMICmp ||
                  (opcode == LLVMCall && !LLVMIsAIntrinsicInst(index));
  for (unsigned i = 0; !scatters && depth < DEEPEST_INDEX && i < input_count(index); i++)
    if (mostly_counts_up(analysis, operand(index, i), depth + 1)) return true;
  return false;
}

Value likely_consecutive_index(const Analysis *analysis, Value access) {
  Value pointer = accessed_pointer(access);
  Type type = accessed_type(access);
  while (LLVMIsAGetElementPtrInst(pointer) && is_uniform(analysis, operand(pointer, 1)))
    pointer = operand(pointer, 0);
  if (!LLVMIsAGetElementPtrInst(pointer) || !is_uniform(analysis, operand(pointer, 0)) ||
      !is_whole_bytes(type) || step_scale(pointer) != size_of(type))
    return NULL;
  Value index = operand(pointer, 1);
  if (!mostly_counts_up(analysis, index, 0)) return NULL;
  bool is_widened = (LLVMIsASExtInst(index) || LLVMIsAZExtInst(index)) &&
                    LLVMTypeOf(operand(index, 0)) == I32 && is_redone_by_lane(analysis, index);
  return is_widened ? operand(index, 0) : index;
}

/* ---- Neighbours ---- */

/* Strips added constants from the value, and returns their sum. */
static uint64_t take_constants(Value *value) {
  uint64_t sum = 0;
  for (;; *value = operand(*value, 0)) {
    LLVMOpcode opcode = LLVMIsAInstruction(*value) ? opcode_of(*value) : 0;
    bool adds = opcode == LLVMAdd || opcode == LLVMGetElementPtr ||
                (opcode == LLVMOr && LLVMGetIsDisjoint(*value));
    if (!adds || !LLVMIsAConstantInt(operand(*value, 1))) return sum;
    sum += LLVMConstIntGetSExtValue(operand(*value, 1)) *
           (opcode == LLVMGetElementPtr ? step_scale(*value) : 1);
  }
}

/* Adds `to - from` to the distance, if that is a constant. As with SHAPE_WIDENED, two indices are
 * taken not to have wrapped around between them. */
static bool add_distance(Value from, Value to, uint64_t scale, uint64_t *distance) {
  *distance += (take_constants(&to) - take_constants(&from)) * scale;
  if (from == to) return true;
  if (!LLVMIsAInstruction(from) || !LLVMIsAInstruction(to) || opcode_of(from) != opcode_of(to))
    return false;
  if (LLVMIsASExtInst(from) || LLVMIsAZExtInst(from))
    return LLVMTypeOf(operand(from, 0)) == I32 && LLVMTypeOf(operand(to, 0)) == I32 &&
           add_distance(operand(from, 0), operand(to, 0), scale, distance);
  return LLVMIsAGetElementPtrInst(from) && step_scale(from) == step_scale(to) &&
         add_distance(operand(from, 0), operand(to, 0), scale, distance) &&
         add_distance(operand(from, 1), operand(to, 1), scale * step_scale(from), distance);
}

/* In bytes; INT64_MAX if it is not known. */
static int64_t distance_between(Value access, Value other) {
  uint64_t distance = 0;
  return accessed_pointer(other) &&
                 add_distance(accessed_pointer(access), accessed_pointer(other), 1, &distance)
             ? (int64_t)distance
             : INT64_MAX;
}

bool follows_neighbour(Value access) {
  Value other = access;
  for (int i = 0; i < LONGEST_SEARCH && (other = LLVMGetPreviousInstruction(other)); i++) {
    int64_t distance = distance_between(access, other);
    if (distance > -NEAR_BYTES && distance < NEAR_BYTES) return true;
  }
  return false;
}

static Value adjacent_store(Value store, Value (*step)(Value)) {
  Value other = step(store);
  while (other && !accessed_pointer(other) &&
         (!LLVMIsACallInst(other) || (LLVMIsAIntrinsicInst(other) && !LLVMIsAMemIntrinsic(other))))
    other = step(other);
  if (!LLVMIsAStoreInst(other) || LLVMGetVolatile(other) ||
      size_of(accessed_type(other)) != size_of(accessed_type(store)))
    return NULL;
  return distance_between(store, other) == INT64_MAX ? NULL : other;
}

Value find_fields(const Analysis *analysis, Value store, Value fields[LONGEST_SHORT_STRIDE]) {
  unsigned count = short_stride(analysis, store), found = 0;
  if (count < 2 || LLVMGetVolatile(store)) return NULL;
  Value first = store, last = NULL;
  for (Value before; (before = adjacent_store(first, LLVMGetPreviousInstruction));) first = before;
  int64_t lowest = 0, size = (int64_t)size_of(accessed_type(store));
  for (Value each = first; each; each = adjacent_store(last = each, LLVMGetNextInstruction)) {
    if (++found > count || short_stride(analysis, each) != count || is_pointer(operand(each, 0)))
      return NULL;
    lowest = MIN(lowest, distance_between(first, each));
  }
  memset(fields, 0, count * sizeof(Value));
  for (Value each = first; each; each = adjacent_store(each, LLVMGetNextInstruction)) {
    uint64_t offset = (uint64_t)distance_between(first, each) - lowest;
    if (offset % size || offset / size >= count || fields[offset / size]) return NULL;
    fields[offset / size] = each;
  }
  return found == count ? last : NULL;
}
