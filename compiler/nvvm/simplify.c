/* Numba keeps an array as a struct, and copies it through many variables. This removes those, so
 * that later passes see what each access points to. The program's own accesses are volatile
 * meanwhile, so that LLVM neither moves, merges nor drops one. */
#include "compiler/ir/loops.h"
#include "compiler/ir/pointers.h"
#include "compiler/nvvm/nvvm.h"

/* Takes an element's address and the arguments of INDEX_NOTE, and returns the address. Being passed
 * to it also keeps a local array in memory. */
#define INDEXED "cuemu.indexed"
/* Ends each of Python's own blocks. Those stay, so that loops and branches are as in the source. */
#define KEEP_BLOCK "cuemu.keep_block"

static void apply(Module module, void (*step)(Value instruction)) {
  EACH_FUNCTION(function, module) { EACH_INSTRUCTION(instruction, function) step(instruction); }
}

static void protect_unless_local(Value access) {
  if (accessed_pointer(access))
    LLVMSetVolatile(access, !LLVMIsAAllocaInst(pointer_base(accessed_pointer(access))));
}

static void protect(Value access) {
  if (accessed_pointer(access)) LLVMSetVolatile(access, true);
}

static void release(Value instruction) {
  if (accessed_pointer(instruction) || LLVMIsAAtomicCmpXchgInst(instruction))
    LLVMSetVolatile(instruction, false);
}

/* Numba adds strides to an address as integers, which would lose the array. */
static void restore_offset(Value cast) {
  Value sum = LLVMIsAIntToPtrInst(cast) ? operand(cast, 0) : NULL;
  if (!sum || opcode_of(sum) != LLVMAdd || opcode_of(operand(sum, 0)) != LLVMPtrToInt) return;
  Value base = operand(operand(sum, 0), 0);
  if (LLVMTypeOf(base) != LLVMTypeOf(cast)) return;
  build_before(cast);
  replace_instruction(cast, build_offset(base, operand(sum, 1)));
}

/* Numba clears each local array with one store, which would become one for each element. */
static void clear_by_fill(Value store) {
  Value value = LLVMIsAStoreInst(store) ? operand(store, 0) : NULL;
  if (!value || !is_kind(value, LLVMArrayTypeKind) || !LLVMIsConstant(value) || !LLVMIsNull(value))
    return;
  build_before(store);
  LLVMBuildMemSet(builder, operand(store, 1), LLVMConstNull(I8), i64(size_of(LLVMTypeOf(value))),
                  1);
  replace_instruction(store, NULL);
}

static Value address_of(Value access) {
  bool is_atomic = LLVMIsAAtomicRMWInst(access) || LLVMIsAAtomicCmpXchgInst(access) ||
                   (is_assembly(access) && is_pointer(operand(access, 0)));
  return is_atomic ? operand(access, 0) : accessed_pointer(access);
}

static bool surely_fits(Value index, Value length) {
  return LLVMIsAConstantInt(index) && LLVMIsAConstantInt(length) &&
         LLVMConstIntGetZExtValue(index) < LLVMConstIntGetZExtValue(length);
}

/* Forming a row or a slice is never a fault, so an index is checked at the accesses through it. */
static void note_indices(Value access) {
  Value step = address_of(access);
  while (step && calls(step = pointer_base(step), INDEXED)) {
    build_before(access);
    if (!surely_fits(operand(step, 1), operand(step, 2)))
      CALL(VOID, INDEX_NOTE, operand(step, 1), operand(step, 2), operand(step, 3));
    step = operand(step, 0);
  }
}

static void drop_marks(Value call) {
  if (calls(call, INDEXED))
    replace_instruction(call, operand(call, 0));
  else if (calls(call, KEEP_BLOCK) || calls_prefix(call, "llvm.lifetime."))
    replace_instruction(call, NULL);
}

void nvvm_drop_marks(Module module) { apply(module, drop_marks); }

/* NULL if it is unknown. */
static Value inserted_at(Value whole, const unsigned *path, unsigned depth) {
  for (; depth && LLVMIsAInsertValueInst(whole); whole = operand(whole, 0)) {
    unsigned count = LLVMGetNumIndices(whole);
    if (memcmp(LLVMGetIndices(whole), path, MIN(count, depth) * sizeof *path) != 0) continue;
    return count > depth ? NULL : inserted_at(operand(whole, 1), path + count, depth - count);
  }
  return depth ? NULL : whole;
}

/* LLVM's simplifier does not follow a member, such as a shape, that was inserted whole. */
static void fold_extraction(Value part) {
  if (!LLVMIsAExtractValueInst(part)) return;
  Value value = inserted_at(operand(part, 0), LLVMGetIndices(part), LLVMGetNumIndices(part));
  if (value) replace_instruction(part, value);
}

static unsigned variable_count(Module module) {
  unsigned count = 0;
  EACH_FUNCTION(function, module) {
    EACH_INSTRUCTION(instruction, function) count += LLVMIsAAllocaInst(instruction) != NULL;
  }
  return count;
}

/* One variable may hold another's address, as an iterator does, so this can take several rounds. */
static void promote_variables(Module module) {
  for (unsigned before = UINT_MAX, now; (now = variable_count(module)) < before; before = now) {
    apply(module, protect_unless_local);
    module_run_passes(module, "function(sroa)");
    apply(module, protect);
    apply(module, fold_extraction);
    module_run_passes(module, "function(instsimplify,adce)");
  }
}

static bool is_earlier(LLVMMetadataRef a, LLVMMetadataRef b) {
  return a && LLVMDILocationGetLine(a) &&
         (!b || (LLVMDILocationGetInlinedAt(a) == LLVMDILocationGetInlinedAt(b) &&
                 LLVMDILocationGetLine(a) < LLVMDILocationGetLine(b)));
}

/* A report takes a loop's line from its backward jump, which Python puts at the last statement. */
static void place_backward_jumps(Value function) {
  g_autoptr(GPtrArray) loops = find_loops(function);
  EACH_ITEM(const Loop *, loop, loops) {
    Value jump = LLVMGetBasicBlockTerminator(loop->latch);
    LLVMMetadataRef start = LLVMInstructionGetDebugLoc(LLVMGetBasicBlockTerminator(loop->header));
    if (is_earlier(start, LLVMInstructionGetDebugLoc(jump)))
      LLVMInstructionSetDebugLoc(jump, start);
  }
}

/* Sites are numbered in the order of the blocks, and LLVM leaves the merged return anywhere. */
static void put_returns_last(Value function) {
  BasicBlock last = LLVMGetLastBasicBlock(function);
  for (BasicBlock block = LLVMGetNextBasicBlock(LLVMGetEntryBasicBlock(function)), next;
       block && block != last; block = next) {
    next = LLVMGetNextBasicBlock(block);
    if (g_str_has_prefix(LLVMGetBasicBlockName(block), "common.ret"))
      LLVMMoveBasicBlockAfter(block, last);
  }
}

/* Device functions return a status and pass arrays in pieces, which only inlining gets rid of. */
static void ask_for_inlining(Value function) {
  remove_attribute(function, LLVMAttributeFunctionIndex, "optnone");
  remove_attribute(function, LLVMAttributeFunctionIndex, "noinline");
  if (LLVMGetFunctionCallConv(function) != LLVMPTXKernelCallConv)
    add_function_attribute(function, "alwaysinline");
}

void nvvm_simplify(Module module) {
  g_autoptr(GPtrArray) functions = defined_functions(module);
  EACH_ITEM(Value, function, functions) ask_for_inlining(function);
  module_run_passes(module, "always-inline,globaldce");
  promote_variables(module);
  module_run_passes(module, "function(simplifycfg,instsimplify,simplifycfg,adce)");
  apply(module, release);
  apply(module, restore_offset);
  apply(module, clear_by_fill);
  apply(module, note_indices);
  nvvm_drop_marks(module);
  module_run_passes(module, "function(dce)");
  EACH_FUNCTION(function, module) {
    if (LLVMIsDeclaration(function)) continue;
    nvvm_name_parameters(function);
    place_backward_jumps(function);
    put_returns_last(function);
  }
  module_checkpoint(module, "nvvm");
}
