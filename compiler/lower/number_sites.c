/* Gives each access, call and backward jump its site. Sites are numbered in the order of the code,
 * which the scheduler relies on to reconverge the lanes of a warp. */
#include "compiler/ir/loops.h"
#include "compiler/ir/pointers.h"
#include "compiler/lower/carving/carving.h"
#include "compiler/lower/idioms.h"
#include "compiler/lower/loop_exits.h"
#include "compiler/lower/lower.h"
#include "compiler/work/work.h"

enum { WIDEST_ALIGNMENT = 16 };

static uint32_t assign_site(Program *program, Value instruction, unsigned copies) {
  uint32_t number = site_add(&program->sites, instruction, copies);
  if (number + copies > CUEMU_MAX_SITES)
    fail("the device code has more than %d memory accesses and calls; split the file, or mark "
         "large functions __noinline__",
         CUEMU_MAX_SITES);
  set_metadata(instruction, SITE_METADATA, number);
  if (!metadata_of(instruction, ASYNC_COPY_METADATA)) return number;
  site_entry(&program->sites, number + copies - 1)->flags |= SITE_ASYNC_COPY;
  if (is_memory_copy(instruction)) site_entry(&program->sites, number)->flags |= SITE_ASYNC_SOURCE;
  return number;
}

/* An access needs no more alignment than its own size, and never more than 16 bytes, even where
 * clang states more. */
static void describe(CuemuSite *site, AccessKind access, uint64_t alignment, uint64_t size,
                     unsigned flags) {
  while (alignment > 1 && (alignment > size || alignment > WIDEST_ALIGNMENT)) alignment /= 2;
  site->access = access;
  site->alignment = alignment;
  site->flags |= flags;
}

static bool is_floating(Value value) {
  return is_kind(value, LLVMHalfTypeKind) || is_kind(value, LLVMFloatTypeKind) ||
         is_kind(value, LLVMDoubleTypeKind);
}

static void number_plain_access(Program *program, Value access, unsigned flags) {
  bool is_load = LLVMIsALoadInst(access);
  Value pointer = accessed_pointer(access), base = pointer_base(pointer);
  Value moved = is_load ? access : operand(access, 0);
  uint64_t size = LLVMStoreSizeOfType(layout, LLVMTypeOf(moved));
  int64_t offset;
  /* Most accesses are to a member of a local struct, where nothing can go wrong. */
  if (LLVMIsAAllocaInst(base) && pointer_constant_offset(pointer, base, &offset) && offset >= 0 &&
      offset % LLVMGetAlignment(access) == 0 &&
      offset + size <= size_of(LLVMGetAllocatedType(base)))
    return;
  flags |= (LLVMGetVolatile(access) ? SITE_VOLATILE : 0) |
           (metadata_of(access, WHOLE_COPY_METADATA) ? SITE_WHOLE_COPY : 0) |
           (metadata_of(access, INITS_BARRIER_METADATA) ? SITE_INITS_BARRIER : 0) |
           (is_floating(moved) ? SITE_FLOATING : 0);
  uint32_t number = assign_site(program, access, 1);
  describe(site_entry(&program->sites, number), is_load ? ACCESS_READ : ACCESS_WRITE,
           LLVMGetAlignment(access), size, flags);
}

static void number_transfer(Program *program, Value call) {
  uint64_t size =
      LLVMIsAConstantInt(operand(call, 2)) ? LLVMConstIntGetZExtValue(operand(call, 2)) : 1;
  bool copies = is_memory_copy(call);
  uint32_t number = assign_site(program, call, 1 + copies);
  if (copies)
    describe(site_entry(&program->sites, number), ACCESS_READ, argument_alignment(call, 1), size,
             SITE_WHOLE_COPY);
  describe(site_entry(&program->sites, number + copies), ACCESS_WRITE, argument_alignment(call, 0),
           size, SITE_WHOLE_COPY);
}

static bool is_used(Value value) {
  EACH_USE(use, value) {
    if (!LLVMIsACastInst(LLVMGetUser(use)) || is_used(LLVMGetUser(use))) return true;
  }
  return false;
}

static AtomicKind atomic_kind(Value call, unsigned op) {
  if (op == CUEMU_ATOMIC_FADD) return ATOMIC_ON_REAL;
  if (atomic_commutes(op) && is_block_uniform(operand(call, 0), NULL)) return ATOMIC_AGGREGATED;
  return op == CUEMU_ATOMIC_ADD && operand(call, 1) == i64(1) && !is_used(call) ? ATOMIC_ADDS_ONE
                                                                                : ATOMIC_ON_INTEGER;
}

static void number_atomic(Program *program, Value call) {
  if (!LLVMIsAConstantInt(operand(call, 3)))
    fail_at(call, "the operation and the scope of an atomic must be constants");
  uint32_t how = LLVMConstIntGetZExtValue(operand(call, 3)), number = assign_site(program, call, 1);
  CuemuSite *site = site_entry(&program->sites, number);
  describe(
      site, CUEMU_ATOMIC_OP(how) == CUEMU_ATOMIC_LOAD ? ACCESS_ATOMIC_READ : ACCESS_ATOMIC_WRITE,
      CUEMU_ATOMIC_BYTES(how), CUEMU_ATOMIC_BYTES(how), is_used(call) ? 0 : SITE_RESULT_UNUSED);
  site->scope = CUEMU_ATOMIC_SCOPE(how);
  site->update = atomic_kind(call, CUEMU_ATOMIC_OP(how));
  if (is_used(call) && tests_and_sets(call)) site->flags |= SITE_MAY_LOCK;
  if (metadata_of(call, MBARRIER_METADATA)) site->flags |= SITE_MBARRIER;
  if (!metadata_of(call, WIDENED_METADATA)) return;
  site->flags |= SITE_WIDENED;
  site->alignment = 1;
}

static bool is_primitive_with_site(Value instruction) {
  return calls_prefix(instruction, "__cuemu_") && !calls(instruction, "__cuemu_register") &&
         !calls(instruction, "__cuemu_shared_base");
}

/* Our headers have no lines of their own, so a copy and its note both stand at the user's call. */
static void flag_noted_copy(Program *program, uint32_t note) {
  const CuemuSite *call = site_entry(&program->sites, note);
  for (uint32_t number = note - 1; number; number--) {
    CuemuSite *site = site_entry(&program->sites, number);
    if (site->file != call->file || site->line != call->line || site->column != call->column)
      return;
    if (site->access == ACCESS_WRITE) site->flags |= SITE_NOTED_COPY;
  }
}

static void number_function(Program *program, Value function) {
  g_autoptr(GHashTable) flag_accesses = g_hash_table_new(NULL, NULL);
  find_flag_accesses(function, flag_accesses);
  unsigned of_flag = SITE_POLL | (has_fence(function) ? SITE_NEAR_FENCE : 0);
  g_autoptr(GPtrArray) loops = find_loops(function);
  g_autoptr(GHashTable) backward = g_hash_table_new(NULL, NULL);
  EACH_ITEM(const Loop *, loop, loops)
  g_hash_table_add(backward, LLVMGetBasicBlockTerminator(loop->latch));
  number_entry(program, function);
  EACH_INSTRUCTION(instruction, function) {
    number_outcomes(program, instruction);
    if (metadata_of(instruction, UNCHECKED_METADATA)) continue;
    if (accessed_pointer(instruction))
      number_plain_access(program, instruction,
                          g_hash_table_contains(flag_accesses, instruction) ? of_flag : 0);
    else if (is_memory_copy(instruction) || is_memory_fill(instruction))
      number_transfer(program, instruction);
    else if (calls(instruction, "__cuemu_atomic"))
      number_atomic(program, instruction);
    else if (calls(instruction, "__cuemu_note_copy"))
      flag_noted_copy(program, assign_site(program, instruction, 1));
    else if (is_device_call(instruction) || is_primitive_with_site(instruction) ||
             g_hash_table_contains(backward, instruction))
      assign_site(program, instruction, 1);
  }
  EACH_ITEM(const Loop *, loop, loops) {
    uint32_t jump = site_of(LLVMGetBasicBlockTerminator(loop->latch));
    if (jump) site_entry(&program->sites, jump)->flags |= loop_exit_flags(loops, loop->header);
  }
}

void number_sites(Program *program) {
  g_autoptr(GPtrArray) functions = defined_functions(program->module);
  EACH_ITEM(Value, function, functions) number_function(program, function);
}
