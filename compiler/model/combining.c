/* Tells --banks which accesses nvcc could merge or drop. See emu/observe/banks/combiner.h. */
#include "compiler/ir/pointers.h"
#include "compiler/model/model.h"
#include "compiler/model/unrolling.h"

enum { WIDEST_ALIGNMENT = 16, WORD = 4, ALL_WORDS = 0xffff };

typedef struct {
  Program *program;
  Outline outline;
  GHashTable *families;      /* numbers, by the hash of an address's unknown part */
  GHashTable *ordered_loops; /* the loops that hold a barrier, a fence or a call */
  uint32_t family_count, fences_passed;
} Describer;

static uint32_t family_number(Describer *describer, Form form) {
  void *key = GSIZE_TO_POINTER(mix_bits(form.unknown + describer->fences_passed));
  if (!g_hash_table_contains(describer->families, key))
    g_hash_table_insert(describer->families, key, GUINT_TO_POINTER(++describer->family_count));
  return GPOINTER_TO_UINT(g_hash_table_lookup(describer->families, key));
}

/* The first backward jump across which nvcc could not keep a value from this block in a register.
 * It cannot if the block runs only conditionally, or if the loop orders memory. */
static uint32_t first_forgetting_jump(const Describer *describer, const FlowNode *node) {
  const Outline *outline = &describer->outline;
  if (!function_tag(outline->function, KERNEL_TAG)) return 0;
  const FlowNode *leader = node->leader;
  uint32_t jump = repeating_jump(heads_loop(leader) ? leader->dominator : leader);
  EACH_ITEM(const Loop *, loop, outline->loops) {
    if (g_hash_table_contains(describer->ordered_loops, loop) &&
        g_hash_table_contains(loop->blocks, node->block))
      jump = smaller(jump, site_of(LLVMGetBasicBlockTerminator(loop->latch)));
  }
  return jump;
}

/* The words of a local struct that are read through `pointer`. */
static uint32_t words_read(Value pointer, Value local) {
  uint32_t words = 0;
  int64_t offset;
  if (!pointer_constant_offset(pointer, local, &offset) || offset < 0 || offset >= CUEMU_MAX_ACCESS)
    return ALL_WORDS;
  EACH_USE(use, pointer) {
    Value user = LLVMGetUser(use);
    if (LLVMIsALoadInst(user)) {
      uint64_t end = smaller(CUEMU_MAX_ACCESS, offset + size_of(LLVMTypeOf(user)));
      words |= (1U << round_up(end, WORD) / WORD) - (1U << offset / WORD);
    } else if (LLVMIsAGetElementPtrInst(user)) {
      words |= words_read(user, local);
    } else if (!(LLVMIsAStoreInst(user) && operand(user, 0) != pointer) &&
               !(is_memory_copy(user) && operand(user, 1) != pointer)) {
      return ALL_WORDS;
    }
  }
  return words;
}

/* A bit for each word of a copied struct that is never read, which nvcc would not load. If no word
 * is read, the load counts in full: its author presumably wrote it to see its counts. */
static uint32_t unused_words(Value copy) {
  Value local = LLVMIsAAllocaInst(operand(copy, 0)), size = LLVMIsAConstantInt(operand(copy, 2));
  if (!local || !size || LLVMConstIntGetZExtValue(size) > CUEMU_MAX_ACCESS) return 0;
  uint32_t words = words_read(local, local);
  return words ? ~words & ((1U << LLVMConstIntGetZExtValue(size) / WORD) - 1) : 0;
}

static CuemuCombining *describe(Describer *describer, const FlowNode *node, uint32_t site,
                                Value pointer) {
  CuemuSite *entry = site_entry(&describer->program->sites, site);
  Value root = pointer_root(pointer);
  if (entry->flags & SITE_VOLATILE || LLVMIsAAllocaInst(root)) return &entry->combining;
  Form form = form_of(&describer->outline, pointer);
  uint64_t bits = form.unknown_bits | WIDEST_ALIGNMENT;
  uint32_t variable = variable_number(root);
  if (variable &&
      program_variable(describer->program, variable)->abi.kind == VARIABLE_DYNAMIC_SHARED)
    variable = UINT32_MAX;
  entry->combining =
      (CuemuCombining){.family = family_number(describer, form),
                       .object = variable,
                       .region = node->leader->number,
                       .last_region = node->leader->last_dominated,
                       .varies_in = smaller(form.varies_in, first_forgetting_jump(describer, node)),
                       .alignment = bits & -bits};
  return &entry->combining;
}

static void describe_instruction(Describer *describer, const FlowNode *node, Value instruction) {
  uint32_t site = site_of(instruction);
  if (!site) return;
  if (orders_memory(instruction)) {
    describer->fences_passed++;
  } else if (accessed_pointer(instruction)) {
    CuemuCombining *facts = describe(describer, node, site, accessed_pointer(instruction));
    facts->alignment =
        smaller(WIDEST_ALIGNMENT, larger(facts->alignment, LLVMGetAlignment(instruction)));
  } else if (is_memory_copy(instruction) && LLVMIsAConstantInt(operand(instruction, 2))) {
    describe(describer, node, site, operand(instruction, 1))->unused_words =
        unused_words(instruction);
    describe(describer, node, site + 1, operand(instruction, 0));
  } else if (is_memory_fill(instruction) && LLVMIsAConstantInt(operand(instruction, 2))) {
    describe(describer, node, site, operand(instruction, 0));
  }
}

static void find_ordered_loops(Describer *describer) {
  EACH_INSTRUCTION(instruction, describer->outline.function) {
    const FlowNode *node = node_of(&describer->outline, LLVMGetInstructionParent(instruction));
    if (!node || !node->loop || !orders_memory(instruction)) continue;
    EACH_ITEM(const Loop *, loop, describer->outline.loops) {
      if (loop_contains(loop, instruction))
        g_hash_table_add(describer->ordered_loops, (void *)loop);
    }
  }
}

/* With -G, nvcc too leaves accesses as they are written. */
void describe_combining(Program *program) {
  if (program->options.debug) return;
  g_autoptr(GHashTable) families = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) ordered_loops = g_hash_table_new(NULL, NULL);
  g_autoptr(GPtrArray) functions = defined_functions(program->module);
  Describer describer = {program, .families = families, .ordered_loops = ordered_loops};
  EACH_ITEM(Value, function, functions) {
    describer.outline = outline_new(program, function);
    find_ordered_loops(&describer);
    EACH_INSTRUCTION(instruction, function) {
      const FlowNode *node = node_of(&describer.outline, LLVMGetInstructionParent(instruction));
      if (node) describe_instruction(&describer, node, instruction);
    }
    outline_free(&describer.outline);
    g_hash_table_remove_all(families);
    g_hash_table_remove_all(ordered_loops);
  }
}
