#include "compiler/ir/dominators.h"

typedef struct {
  GHashTable *positions, *dominators; /* by block */
} Tree;

static guint position_of(const Tree *tree, BasicBlock block) {
  return GPOINTER_TO_UINT(g_hash_table_lookup(tree->positions, block));
}

static BasicBlock common_dominator(const Tree *tree, BasicBlock one, BasicBlock other) {
  while (one != other) {
    if (position_of(tree, one) > position_of(tree, other))
      one = g_hash_table_lookup(tree->dominators, one);
    else
      other = g_hash_table_lookup(tree->dominators, other);
  }
  return one;
}

GHashTable *find_dominators(const GPtrArray *blocks) {
  g_autoptr(GHashTable) positions = g_hash_table_new(NULL, NULL);
  Tree tree = {positions, g_hash_table_new(NULL, NULL)};
  EACH_ITEM(BasicBlock, block, blocks) {
    g_hash_table_insert(positions, block, GUINT_TO_POINTER(block_at));
  }
  EACH_ITEM(BasicBlock, block, blocks) {
    Value end = LLVMGetBasicBlockTerminator(block);
    for (unsigned i = 0; i < LLVMGetNumSuccessors(end); i++) {
      BasicBlock next = LLVMGetSuccessor(end, i),
                 known = g_hash_table_lookup(tree.dominators, next);
      if (position_of(&tree, next) > block_at)
        g_hash_table_insert(tree.dominators, next,
                            known ? common_dominator(&tree, known, block) : block);
    }
  }
  return tree.dominators;
}
