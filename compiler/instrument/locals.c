/* Checks of local variables. They cannot race, so they only need a bounds check and a shadow array
 * for their taints. The machine learns of one only when an access faults or its address escapes. */
#include "compiler/instrument/checker.h"
#include "compiler/ir/padding.h"

/* Bytes after a variable whose address escapes, so that a pointer just past its end does not look
 * like a pointer to the next one. */
enum { ESCAPE_PADDING = 16 };
/* Up to so many taints are set by stores, since a loop keeps them in memory until it is unrolled.
 */
enum { MOST_STORED_TAINTS = 8 };

static Local *add_local(Checker *checker, Value base, uint64_t size) {
  Local *local = g_new(Local, 1);
  *local = (Local){.base = base, .size = size, .scope = scope_of(base)};
  g_hash_table_insert(checker->locals, base, local);
  return local;
}

Local *local_of(Checker *checker, Value pointer) {
  Value root = pointer_root(pointer);
  Local *local = g_hash_table_lookup(checker->locals, root);
  if (local || !LLVMIsAGlobalVariable(root) || !variable_number(root)) return local;
  local =
      add_local(checker, root, program_variable(checker->program, variable_number(root))->abi.size);
  local->variable = variable_number(root);
  return local;
}

static bool is_within(Checker *checker, Value pointer, uint64_t size) {
  const Local *local = local_of(checker, pointer);
  int64_t offset;
  return local && pointer_constant_offset(pointer, local->base, &offset) && offset >= 0 &&
         offset % 4 == 0 && offset + size <= local->size;
}

bool is_plain_transfer(Checker *checker, Value call) {
  if (!LLVMIsAConstantInt(operand(call, 2))) return false;
  uint64_t size = LLVMConstIntGetZExtValue(operand(call, 2));
  return is_within(checker, operand(call, 0), size) &&
         LLVMIsAAllocaInst(pointer_root(operand(call, 0))) &&
         (is_memory_fill(call) || is_within(checker, operand(call, 1), size));
}

static bool escapes(Checker *checker, Value base, Value pointer, GHashTable *seen) {
  if (!g_hash_table_add(seen, pointer)) return false;
  EACH_USE(use, pointer) {
    Value user = LLVMGetUser(use);
    if (metadata_of(user, ENGINE_METADATA) || LLVMIsALoadInst(user) || LLVMIsAICmpInst(user) ||
        (LLVMIsAStoreInst(user) && operand(user, 0) != pointer))
      continue;
    if (is_memory_copy(user) || is_memory_fill(user)) {
      bool small = LLVMIsAConstantInt(operand(user, 2)) &&
                   LLVMConstIntGetZExtValue(operand(user, 2)) <= CUEMU_MAX_ACCESS;
      if (small || metadata_of(user, UNCHECKED_METADATA) || is_plain_transfer(checker, user))
        continue;
      return true;
    }
    if (!is_pointer(user) || pointer_root(user) != base || escapes(checker, base, user, seen))
      return true;
  }
  return false;
}

void find_locals(Checker *checker) {
  const Kernel *kernel = program_kernel(checker->program, checker->function);
  for (guint i = 0; kernel && i < kernel->parameters->len; i++)
    if (g_array_index(kernel->by_address, bool, i))
      add_local(checker, LLVMGetParam(checker->function, i),
                g_array_index(kernel->parameters, CuemuParameter, i).size);
  g_autoptr(GPtrArray) variables = g_ptr_array_new();
  EACH_INSTRUCTION(alloca, checker->function) {
    if (LLVMIsAAllocaInst(alloca))
      g_ptr_array_add(variables, add_local(checker, alloca, local_size(alloca)));
  }
  EACH_ITEM(Local *, local, variables) {
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    local->escapes = escapes(checker, local->base, local->base, seen);
    local->may_be_tainted = local->escapes || metadata_of(local->base, UNSET_METADATA);
  }
}

uint32_t add_local_variable(Program *program, Value named, Type type, uint64_t size) {
  const char *name = name_of(named);
  if (g_str_has_prefix(name, "ref.tmp")) name = CUEMU_TEMPORARY_NAME;
  Variable variable = variable_of_type(g_strndup(name, strcspn(name, ".")), VARIABLE_LOCAL, type);
  variable.abi.size = size;
  return program_add_variable(program, variable);
}

uint32_t local_variable(Checker *checker, Local *local) {
  if (local->variable) return local->variable;
  Type type = LLVMIsAAllocaInst(local->base) ? LLVMGetAllocatedType(local->base) : I8;
  local->variable = add_local_variable(checker->program, local->base, type, local->size);
  if (local->scope.declaration)
    program_variable(checker->program, local->variable)->abi.offset =
        site_add(&checker->program->sites, local->base, 1);
  return local->variable;
}

static void pad(Checker *checker, Local *local) {
  local_variable(checker, local);
  Value old = local->base;
  local->base = build_alloca(checker->function, LLVMArrayType2(I8, local->size + ESCAPE_PADDING),
                             larger(4, LLVMGetAlignment(old)), "");
  g_hash_table_steal(checker->locals, old);
  g_hash_table_insert(checker->locals, local->base, local);
  LLVMReplaceAllUsesWith(old, local->base);
  LLVMInstructionEraseFromParent(old);
}

static void register_escaped(Checker *checker, GPtrArray *escaped) {
  EACH_ITEM(Local *, local, escaped) pad(checker, local);
  build_at_entry(checker->function);
  Value before = build_call(NULL, "hook_locals", NULL, 0);
  EACH_ITEM(Local *, local, escaped) {
    Value record = build_alloca(checker->function, LLVMArrayType2(I8, sizeof(CuemuLocal)),
                                _Alignof(CuemuLocal), "");
    HOOK_CALL("hook_add_local", record, local->base, local->shadow, i32(local->variable));
  }
  EACH_BLOCK(block, checker->function) {
    if (!LLVMIsAReturnInst(LLVMGetBasicBlockTerminator(block))) continue;
    build_before(LLVMGetBasicBlockTerminator(block));
    HOOK_CALL("hook_restore_locals", before);
  }
}

/* Padding starts without a taint, or every copy of the variable would take the slow path. */
static void start_tainted(Checker *checker, Local *local, uint64_t words) {
  Taint unset = TAINT_OF_LOCAL(local_variable(checker, local));
  g_autofree uint8_t *is_member = member_bytes(local->base);
  if (!is_member && words <= MOST_STORED_TAINTS) {
    for (uint64_t word = 0; word < words; word++)
      LLVMBuildStore(builder, i32(unset), build_offset(local->shadow, i64(4 * word)));
    return;
  }
  if (!is_member) {
    HOOK_CALL("hook_fill_taints", local->shadow, i64(words), i32(unset));
    return;
  }
  g_autofree Taint *taints = g_new0(Taint, words);
  for (uint64_t at = 0; at < size_of(LLVMGetAllocatedType(local->base)); at++)
    if (is_member[at]) taints[at / 4] |= (unset & ~(Taint)TAINT_BYTES) | 1U << at % 4;
  Value image = LLVMConstStringInContext2(context, (const char *)taints, 4 * words, true);
  LLVMBuildMemCpy(builder, local->shadow, 4,
                  add_constant(LLVMGetGlobalParent(checker->function), image, "cuemu.taints"), 1,
                  i64(4 * words));
}

void set_up_locals(Checker *checker) {
  g_autoptr(GPtrArray) tainted = g_ptr_array_new();
  g_autoptr(GPtrArray) escaped = g_ptr_array_new();
  EACH_INSTRUCTION(instruction, checker->function) {
    Local *local = g_hash_table_lookup(checker->locals, instruction);
    if (local && local->may_be_tainted) g_ptr_array_add(tainted, local);
  }
  build_at_entry(checker->function);
  EACH_ITEM(Local *, local, tainted) {
    uint64_t words = larger(1, round_up(local->size, 4) / 4);
    local->shadow = build_alloca(checker->function, LLVMArrayType2(I32, words), 4, "");
    if (metadata_of(local->base, UNSET_METADATA))
      start_tainted(checker, local, words);
    else
      LLVMBuildMemSet(builder, local->shadow, LLVMConstNull(I8), i64(4 * words), 4);
    if (local->escapes) g_ptr_array_add(escaped, local);
  }
  if (escaped->len) register_escaped(checker, escaped);
}

static Value shadow_word(Value shadow, Value offset) {
  return build_offset(shadow, LLVMBuildAnd(builder, offset, i64(~(uint64_t)3), ""));
}

/* `start` is a multiple of `alignment`. */
static void move_taints(Side *side, Value shadow, Value start, uint32_t alignment, bool writes) {
  for (uint32_t at = 0; at < side->size;) {
    Value offset = LLVMBuildAdd(builder, start, i64(at), ""), *taint = &side->taints[at / 4];
    if (alignment >= 4 && at % 4 == 0 && side->size - at >= 4) {
      if (writes)
        LLVMBuildStore(builder, *taint, build_offset(shadow, offset));
      else
        *taint = LLVMBuildLoad2(builder, I32, build_offset(shadow, offset), "");
      at += 4;
      continue;
    }
    Value cell = shadow_word(shadow, offset), word = LLVMBuildLoad2(builder, I32, cell, "");
    uint32_t step = alignment >= 2 && side->size - at >= 2 ? 2 : 1;
    if (writes)
      LLVMBuildStore(builder,
                     HOOK_CALL("hook_move_part_taint", word, offset, *taint, i64(at), i32(step)),
                     cell);
    else
      *taint = HOOK_CALL("hook_move_part_taint", *taint, i64(at), word, offset, i32(step));
    at += step;
  }
}

void access_local(Checker *checker, Local *local, Side *side, bool writes) {
  Value offset = pointer_offset(side->address, local->base), shadow = local->shadow,
        otherwise = i32(0);
  uint32_t alignment = side->site ? site_entry(&checker->program->sites, side->site)->alignment : 1;
  uint64_t constant = LLVMIsAConstantInt(offset) ? LLVMConstIntGetZExtValue(offset) : UINT64_MAX;
  bool is_safe =
      constant <= local->size && side->size <= local->size - constant && constant % alignment == 0;
  side->place = side->address;
  if (!is_safe) {
    uint32_t variable = local_variable(checker, local);
    site_entry(&checker->program->sites, side->site)->variable = variable;
    Value fits = HOOK_CALL("hook_local_fits", offset, i64(local->size), i32(side->size),
                           i32(alignment), i32(side->site));
    Value scratch =
        build_call(NULL, writes ? "hook_written_scratch" : "hook_read_scratch", NULL, 0);
    side->place = LLVMBuildSelect(builder, fits, side->address, scratch, "");
    offset = LLVMBuildSelect(builder, fits, offset, i64(0), "");
    if (shadow)
      shadow = LLVMBuildSelect(builder, fits, shadow,
                               build_offset(scratch, i64(offsetof(CuemuScratch, taints))), "");
    else
      otherwise = LLVMBuildSelect(builder, fits, i32(0), i32(TAINT_POISONED), "");
  }
  for (uint32_t at = 0; !writes && at < side->size; at += 4) side->taints[at / 4] = otherwise;
  if (is_safe) alignment = (constant | 4) & -(constant | 4);
  if (shadow) move_taints(side, shadow, offset, alignment, writes);
}
