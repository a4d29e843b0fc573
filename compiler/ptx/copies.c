/* PTX's asynchronous copies, and the waits for all asynchronous work. The work is done at once, and
 * calls of the __cuemu_note_ primitives tell the checks when a GPU would have finished. */
#include "compiler/ir/program.h"
#include "compiler/ptx/emit.h"

void mark_as_copy(Value store) { set_metadata(store, ASYNC_COPY_METADATA, 1); }

void note_copy(Value to, Value from, Value bytes, Value copied, bool is_bulk) {
  CALL(VOID, "__cuemu_note_copy", to, from, bytes, copied, i32(is_bulk));
}

void note_async_read(unsigned reader, Value from, Value bytes) {
  CALL(VOID, "__cuemu_note_async_read", i32(reader), from, bytes);
}

/* How many of the bytes come from the source; the others become zeros. NULL for all. */
static Value source_size(Instruction *in, uint64_t bytes, bool has_policy) {
  if (!has_operand(in, 3 + has_policy)) return NULL;
  if (is_predicate(in, operand_at(in, 3))) return pick(read_as(in, 3, "pred"), i64(0), i64(bytes));
  if (is_immediate(in, 3) && immediate(in, 3) == bytes) return NULL;
  return INTRINSIC("llvm.umin", resize(read_as(in, 3, "u32"), 64, false), i64(bytes));
}

void emit_copy(Instruction *in) {
  bool has_policy = take(in, "L2::cache_hint");
  take_cache_hints(in);
  need_one(in, "shared shared::cta");
  need_one(in, "global");
  uint64_t bytes = immediate(in, 2);
  if (bytes != 4 && bytes != 8 && bytes != 16) ptx_fail(in, "copies 4, 8 or 16 bytes");
  Value to = pointer_at(in, SPACE_SHARED, 0), from = pointer_at(in, SPACE_GENERIC, 1);
  Value copied = source_size(in, bytes, has_policy);
  Value whole =
      copied ? begin_if(in->anchor, compare_with(LLVMIntEQ, copied, (int64_t)bytes)) : NULL;
  mark_as_copy(LLVMBuildMemCpy(builder, to, bytes, from, bytes, i64(bytes)));
  if (copied) {
    end_if(in->anchor, whole);
    Value partial = begin_if(in->anchor, compare_with(LLVMIntNE, copied, (int64_t)bytes));
    mark_as_copy(LLVMBuildMemSet(builder, to, LLVMConstNull(I8), i64(bytes), bytes));
    mark_as_copy(LLVMBuildMemCpy(builder, to, 1, from, 1, copied));
    end_if(in->anchor, partial);
  }
  note_copy(to, from, i64(bytes), copied ? copied : i64(bytes), false);
}

void emit_copy_commit(Instruction *in) {
  (void)in;
  build_call(VOID, "__cuemu_note_commit", NULL, 0);
}

void emit_copy_wait(Instruction *in) {
  if (!has_operand(in, 0)) emit_copy_commit(in);
  CALL(VOID, "__cuemu_note_wait", has_operand(in, 0) ? read_as(in, 0, "u32") : i32(0));
}

void emit_async_commit(Instruction *in) {
  take_all(in, "sync aligned");
  CALL(VOID, "__cuemu_note_async_commit", i32(in->variant));
}

void emit_async_wait(Instruction *in) {
  take_all(in, "sync aligned");
  if (!take(in, "read") && in->variant == CUEMU_BULK_STORE)
    CALL(VOID, "__cuemu_note_bulk_writes_wait", read_as(in, 0, "u32"));
  CALL(VOID, "__cuemu_note_async_wait", i32(in->variant), read_as(in, 0, "u32"));
}

/* Only a fence for the async proxy matters to the checks. One that names no space is for both. */
void emit_proxy_fence(Instruction *in) {
  bool is_async = take_one(in, "async async::generic") >= 0;
  if (is_async && !strstr(in->statement->name, "shared"))
    build_call(VOID, "__cuemu_note_global_proxy_fence", NULL, 0);
  if (is_async && !take(in, "global")) build_call(VOID, "__cuemu_note_proxy_fence", NULL, 0);
  emit_hint(in);
}

void emit_grid_dependency(Instruction *in) {
  bool waits = need_one(in, "launch_dependents wait");
  build_call(VOID, waits ? "__cuemu_note_dependency_wait" : "__cuemu_note_dependency_trigger", NULL,
             0);
}
