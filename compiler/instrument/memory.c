/* The checks around each load, store, copy and atomic. A check returns the address to use, which is
 * scratch memory if the machine has to carry the access out. The instruction itself stays, and uses
 * that address. */
#include "compiler/instrument/checker.h"

/* The origin of `pointer`: the start of its computation, before any offset. Where that depends on a
 * phi or a select, this builds a matching one for the origins. Moves the builder. */
static Value origin_of(Checker *checker, Value pointer) {
  Value root = pointer_root(pointer), origin = g_hash_table_lookup(checker->origins, root);
  if (origin) return origin;
  if (LLVMIsASelectInst(root)) {
    Value yes = origin_of(checker, operand(root, 1)), no = origin_of(checker, operand(root, 2));
    build_before(root);
    origin = LLVMBuildSelect(builder, operand(root, 0), yes, no, "");
    g_hash_table_insert(checker->origins, root, origin);
  } else if (LLVMIsAPHINode(root)) {
    build_before(root);
    origin = LLVMBuildPhi(builder, LLVMTypeOf(root), "");
    g_hash_table_insert(checker->origins, root, origin);
    for (unsigned i = 0; i < LLVMCountIncoming(root); i++)
      LLVMAddIncoming(origin, (Value[]){origin_of(checker, LLVMGetIncomingValue(root, i))},
                      (BasicBlock[]){LLVMGetIncomingBlock(root, i)}, 1);
  }
  return origin ? origin : root;
}

/* The size of the structs that the parameter points to, if all its subscripts agree; else 0. */
static uint32_t struct_size_behind(Value parameter) {
  Type element = NULL;
  EACH_USE(use, parameter) {
    Value step = LLVMGetUser(use);
    if (!LLVMIsAGetElementPtrInst(step) || LLVMIsAConstant(operand(step, 1))) continue;
    if (element && element != LLVMGetGEPSourceElementType(step)) return 0;
    element = LLVMGetGEPSourceElementType(step);
  }
  return element && is_aggregate(element) ? size_of(element) : 0;
}

static uint32_t variable_behind(Checker *checker, Value root) {
  Local *local = local_of(checker, root);
  if (local) return local_variable(checker, local);
  if (!LLVMIsAArgument(root)) return variable_number(root);
  uint32_t number = GPOINTER_TO_UINT(g_hash_table_lookup(checker->names, root));
  if (!number)
    number = program_add_variable(checker->program,
                                  (Variable){.abi = {.name = g_strdup(name_of(root)),
                                                     .kind = VARIABLE_POINTER,
                                                     .element_size = struct_size_behind(root)}});
  g_hash_table_insert(checker->names, root, GUINT_TO_POINTER(number));
  return number;
}

static bool is_shared_array(const Checker *checker, Value root) {
  VariableKind kind = program_variable(checker->program, variable_number(root))->abi.kind;
  return kind == VARIABLE_SHARED || kind == VARIABLE_DYNAMIC_SHARED;
}

/* The size of the shared array at `origin`. If the origin is a phi or a select, this builds a
 * matching one for the sizes. Moves the builder. */
static Value size_of_array(Checker *checker, Value origin) {
  Value size = g_hash_table_lookup(checker->limits, origin);
  if (size) return size;
  if (LLVMIsAPHINode(origin)) {
    build_before(origin);
    g_hash_table_insert(checker->limits, origin, size = LLVMBuildPhi(builder, I64, ""));
    for (unsigned i = 0; i < LLVMCountIncoming(origin); i++)
      LLVMAddIncoming(size, (Value[]){size_of_array(checker, LLVMGetIncomingValue(origin, i))},
                      (BasicBlock[]){LLVMGetIncomingBlock(origin, i)}, 1);
    return size;
  }
  if (LLVMIsASelectInst(origin)) {
    Value yes = size_of_array(checker, operand(origin, 1)),
          no = size_of_array(checker, operand(origin, 2));
    build_before(origin);
    size = LLVMBuildSelect(builder, operand(origin, 0), yes, no, "");
  } else {
    const CuemuVariable *variable =
        &program_variable(checker->program, variable_number(origin))->abi;
    build_before(origin);
    size = variable->kind == VARIABLE_SHARED ? i64(variable->size)
                                             : build_call(NULL, "hook_dynamic_size", NULL, 0);
  }
  g_hash_table_insert(checker->limits, origin, size);
  return size;
}

/* The size of the shared array that `origin` is the start of; else NULL. Leaves the builder before
 * `instruction`. */
static Value shared_size(Checker *checker, Value origin, Value instruction) {
  g_autoptr(GPtrArray) roots = pointer_roots(origin);
  bool is_shared = roots->len > 0;
  EACH_ITEM(Value, root, roots) is_shared &= is_shared_array(checker, root);
  Value size = is_shared ? size_of_array(checker, origin) : NULL;
  build_before(instruction);
  return size;
}

uint32_t fault_site(Checker *checker, Value instruction, const Side *side) {
  if (side->site) return side->site;
  uint32_t site = site_add(&checker->program->sites, instruction, 1);
  site_entry(&checker->program->sites, site)->access = LLVMIsALoadInst(instruction) ? ACCESS_READ
                                                       : LLVMIsAStoreInst(instruction)
                                                           ? ACCESS_WRITE
                                                           : ACCESS_NONE;
  return site;
}

/* Leaves the builder before `instruction`. */
static Side side_of(Checker *checker, Value instruction, Value address, uint64_t size,
                    uint32_t site) {
  Side side = {
      .address = address, .size = size, .site = site, .origin = origin_of(checker, address)};
  side.is_volatile = accessed_pointer(instruction) && LLVMGetVolatile(instruction);
  if (site) {
    uint32_t variable = variable_behind(checker, pointer_root(address));
    site_entry(&checker->program->sites, site)->variable = variable;
  }
  side.limit = shared_size(checker, side.origin, instruction);
  check_use(checker, address, USE_ADDRESS, site);
  check_scope(checker, instruction, &side);
  check_subscripts(checker, instruction, &side);
  check_indices(checker, instruction, &side);
  /* Written as origin plus offset, the address lets the optimiser reduce the bounds check to a test
   * of the index. */
  if (side.limit) side.address = build_offset(side.origin, pointer_offset(address, side.origin));
  return side;
}

static Value segment_of(const Checker *checker, Value array) {
  const CuemuVariable *variable = &program_variable(checker->program, variable_number(array))->abi;
  return variable->kind == VARIABLE_SHARED ? build_offset(array, i64(-(uint64_t)variable->offset))
                                           : build_call(PTR, "__cuemu_shared_base", NULL, 0);
}

static Value alignment_of(const Checker *checker, const Side *side) {
  return i32(site_entry(&checker->program->sites, side->site)->alignment);
}

static unsigned word_count(const Side *side) { return (side->size + 3) / 4; }

static Value joined_taint(const Side *side) {
  Value taint = i32(0);
  for (unsigned word = 0; word < word_count(side); word++)
    taint = taint_join(taint, side->taints[word]);
  return taint;
}

static void begin_read(Checker *checker, Side *side) {
  Local *local = local_of(checker, side->address);
  if (local) {
    access_local(checker, local, side, false);
    return;
  }
  Value limit = side->limit, size = i32(side->size), site = i32(side->site);
  int view = view_of(checker, side->origin);
  if (side->is_volatile) {
    CALL(VOID, "cuemu_read", side->address, side->origin, size, site);
    side->place = build_call(NULL, "hook_read_scratch", NULL, 0);
  } else if (side->fits) {
    side->place =
        HOOK_CALL("hook_read_element", side->address, side->origin, side->fits,
                  segment_of(checker, side->origin), size, alignment_of(checker, side), site);
    report_subscripts(checker, side);
  } else if (limit) {
    side->place =
        HOOK_CALL("hook_read_shared", side->address, side->origin, limit,
                  segment_of(checker, side->origin), size, alignment_of(checker, side), site);
  } else if (view >= 0) {
    side->place =
        HOOK_CALL(checker->view_table.written >> view & 1 ? "hook_read_view" : "hook_read_input",
                  side->address, side->origin, i32(view), size, alignment_of(checker, side), site);
  } else {
    side->place = HOOK_CALL("hook_read", side->address, side->origin, size,
                            alignment_of(checker, side), site);
  }
  for (unsigned word = 0; word < word_count(side); word++)
    side->taints[word] = HOOK_CALL("hook_read_taint", side->place, side->address, i32(word));
}

/* Puts the checks before and after `instruction`, and returns where it has to write. */
static Value surround_write(Checker *checker, Side *side, Value instruction) {
  Local *local = local_of(checker, side->address);
  if (local && LLVMIsAAllocaInst(local->base)) {
    access_local(checker, local, side, true);
    return side->place;
  }
  Value limit = side->limit, size = i32(side->size), site = i32(side->site);
  int view = view_of(checker, side->origin);
  if (side->is_volatile)
    side->place = build_call(NULL, "hook_written_scratch", NULL, 0);
  else if (side->fits)
    side->place = HOOK_CALL("hook_write_element", side->address, side->origin, side->fits,
                            segment_of(checker, side->origin), size, alignment_of(checker, side),
                            joined_taint(side), site);
  else if (limit)
    side->place = HOOK_CALL("hook_write_shared", side->address, side->origin, limit,
                            segment_of(checker, side->origin), size, alignment_of(checker, side),
                            joined_taint(side), site);
  else if (view >= 0)
    side->place = HOOK_CALL("hook_write_view", side->address, side->origin, i32(view), size,
                            alignment_of(checker, side), joined_taint(side), site);
  else
    side->place = HOOK_CALL("hook_write", side->address, side->origin, size,
                            alignment_of(checker, side), joined_taint(side), site);
  build_after(instruction);
  if (side->fits) report_subscripts(checker, side);
  for (unsigned word = 0; word < word_count(side); word++)
    HOOK_CALL("hook_written_taint", side->place, side->address, i32(word), side->taints[word]);
  HOOK_CALL("hook_finish_write", side->place, side->address, side->origin, size, site);
  return side->place;
}

static uint64_t stored_size(Value value) { return LLVMStoreSizeOfType(layout, LLVMTypeOf(value)); }

/* The taint of a load that is only stored again is an array, with an element for each word. */
static Value taints_by_word(const Checker *checker, const Side *side) {
  if (side->site) site_entry(&checker->program->sites, side->site)->flags |= SITE_ONLY_MOVES;
  Value all = LLVMConstNull(LLVMArrayType2(I32, word_count(side)));
  for (unsigned word = 0; word < word_count(side); word++)
    all = LLVMBuildInsertValue(builder, all, side->taints[word], word, "");
  return all;
}

void check_load(Checker *checker, Value load) {
  Side side = side_of(checker, load, operand(load, 0), stored_size(load), site_of(load));
  begin_read(checker, &side);
  LLVMSetOperand(load, 0, side.place);
  LLVMSetAlignment(load, 1);
  if (g_hash_table_contains(checker->maybe_tainted, load))
    set_taint(checker, load,
              is_only_stored(load) ? taints_by_word(checker, &side) : joined_taint(&side));
}

void check_store(Checker *checker, Value store) {
  Value value = operand(store, 0);
  check_escape(checker, store, value);
  Side side = side_of(checker, store, operand(store, 1), stored_size(value), site_of(store));
  Value taint = taint_of(checker, value);
  for (unsigned word = 0; word < word_count(&side); word++)
    side.taints[word] =
        is_aggregate(LLVMTypeOf(taint)) ? LLVMBuildExtractValue(builder, taint, word, "") : taint;
  LLVMSetOperand(store, 1, surround_write(checker, &side, store));
  LLVMSetAlignment(store, 1);
}

static void check_small_transfer(Checker *checker, Value call, uint64_t size) {
  bool copies = is_memory_copy(call);
  Side to = side_of(checker, call, operand(call, 0), size, site_of(call) + copies), from = {0};
  if (copies) {
    from = side_of(checker, call, operand(call, 1), size, site_of(call));
    begin_read(checker, &from);
    LLVMSetOperand(call, 1, from.place);
  }
  for (unsigned word = 0; word < word_count(&to); word++)
    to.taints[word] = copies ? from.taints[word] : i32(0);
  LLVMSetOperand(call, 0, surround_write(checker, &to, call));
}

static void move_shadows(Checker *checker, Value call, uint64_t size) {
  const Local *to = local_of(checker, operand(call, 0)),
              *from = is_memory_copy(call) ? local_of(checker, operand(call, 1)) : NULL;
  if (!to->shadow) return;
  build_before(call);
  Value target = build_offset(to->shadow, pointer_offset(operand(call, 0), to->base)),
        bytes = i64(round_up(size, 4));
  if (from && from->shadow)
    LLVMBuildMemMove(builder, target, 4,
                     build_offset(from->shadow, pointer_offset(operand(call, 1), from->base)), 4,
                     bytes);
  else
    LLVMBuildMemSet(builder, target, LLVMConstNull(I8), bytes, 4);
}

static void leave_to_machine(Checker *checker, Value call) {
  bool copies = is_memory_copy(call);
  Side to = side_of(checker, call, operand(call, 0), 0, site_of(call) + copies);
  Value size = LLVMBuildZExtOrBitCast(builder, operand(call, 2), I64, ""),
        site = i32(site_of(call));
  check_use(checker, operand(call, 2), USE_ADDRESS, to.site);
  if (copies) {
    Side from = side_of(checker, call, operand(call, 1), 0, site_of(call));
    CALL(VOID, "cuemu_copy", to.address, to.origin, from.address, from.origin, size, site);
  } else {
    CALL(VOID, "cuemu_fill", to.address, to.origin,
         LLVMBuildZExt(builder, operand(call, 1), I32, ""), size, site);
  }
  replace_instruction(call, NULL);
}

void check_transfer(Checker *checker, Value call) {
  uint64_t size = LLVMIsAConstantInt(operand(call, 2)) ? LLVMConstIntGetZExtValue(operand(call, 2))
                                                       : UINT64_MAX;
  remove_attribute(call, 1, "align");
  remove_attribute(call, 2, "align");
  if (size == 0)
    replace_instruction(call, NULL);
  else if (size <= CUEMU_MAX_ACCESS)
    check_small_transfer(checker, call, size);
  else if (is_plain_transfer(checker, call))
    move_shadows(checker, call, size);
  else
    leave_to_machine(checker, call);
}

void check_atomic(Checker *checker, Value call) {
  Side side = side_of(checker, call, operand(call, 0), 0, site_of(call));
  Value taint =
      taint_join(taint_of(checker, operand(call, 1)), taint_of(checker, operand(call, 2)));
  Value order = operand(call, 4), how = operand(call, 3);
  const CuemuSite *site = site_entry(&checker->program->sites, side.site);
  bool is_inlined = side.limit && site->access == ACCESS_ATOMIC_WRITE &&
                    LLVMIsAConstantInt(order) && LLVMConstIntGetZExtValue(order) == CUEMU_RELAXED &&
                    !checker->program->options.debug;
  Value checked = is_inlined
                      ? HOOK_CALL("hook_atomic_shared", side.address, side.origin, side.limit,
                                  operand(call, 1), operand(call, 2), how,
                                  i32(!(site->flags & SITE_RESULT_UNUSED)), taint, i32(side.site))
                      : CALL(I64, "cuemu_atomic", side.address, side.origin, operand(call, 1),
                             operand(call, 2), how, order, taint, i32(side.site));
  replace_instruction(call, checked);
  receive_result_taint(checker, checked);
}

void check_escape(Checker *checker, Value instruction, Value pointer) {
  if (!is_pointer(pointer) || pointer_base(pointer) == pointer) return;
  Value origin = origin_of(checker, pointer);
  const Local *local = local_of(checker, pointer);
  Value limit = shared_size(checker, origin, instruction);
  check_passed_subscripts(checker, instruction, pointer, origin);
  if (local) limit = i64(local->size);
  bool is_published = LLVMIsAStoreInst(instruction) && !local_of(checker, operand(instruction, 1));
  if (limit)
    HOOK_CALL("hook_escape_array", build_offset(origin, pointer_offset(pointer, origin)), origin,
              limit);
  else
    HOOK_CALL("hook_escape", pointer, origin, i32(is_published ? site_of(instruction) : 0));
}
