/* Keeps a function's expressions, and finds each one its place. */
#include "compiler/work/expressions.h"

Expressions expressions_new(const Program *program, Value function) {
  return (Expressions){outline_new(program, function),
                       g_ptr_array_new_with_free_func(g_free),
                       g_hash_table_new(NULL, NULL),
                       g_hash_table_new(NULL, NULL),
                       g_hash_table_new(g_int64_hash, g_int64_equal),
                       g_hash_table_new(NULL, NULL),
                       NULL};
}

void expressions_free(Expressions *code) {
  g_hash_table_unref(code->exact);
  g_hash_table_unref(code->bases);
  g_hash_table_unref(code->by_hash);
  g_hash_table_unref(code->last_stored);
  g_ptr_array_unref(code->all);
  outline_free(&code->outline);
}

static Expression *add(Expressions *code, Expression model) {
  model.written_in = code->node;
  g_ptr_array_add(code->all, g_memdup2(&model, sizeof model));
  return code->all->pdata[code->all->len - 1];
}

Expression *add_fixed(Expressions *code, Expression model) {
  model.home = code->node;
  model.hash = mix_bits(code->all->len + 1);
  if (!model.share) model.share = 1;
  return add(code, model);
}

static bool is_in_loop(const Expression *expression, const Loop *loop) {
  return expression && g_hash_table_contains(loop->blocks, expression->home->block);
}

/* Moves the expression out of each loop in which none of its inputs changes. */
static void find_home(const Expressions *code, Expression *model) {
  model->share = 1;
  for (model->home = code->node; model->home->loop;) {
    const Loop *loop = model->home->loop;
    float share = 0;
    for (int i = 0; i < MOST_INPUTS; i++)
      if (is_in_loop(model->inputs[i], loop)) share = MAX(share, model->inputs[i]->share);
    const FlowNode *before = node_of(&code->outline, loop->header)->dominator;
    if (share) model->share = share;
    if (share || !before || before->order >= model->home->order) return;
    model->home = before;
  }
}

static bool dominates(const FlowNode *a, const FlowNode *b) {
  return b->number >= a->number && b->number <= a->last_dominated;
}

Expression *add_pure(Expressions *code, Expression model) {
  bool has_inputs = false, has_only_constants = true;
  for (int i = 0; i < MOST_INPUTS; i++) {
    if (!model.inputs[i]) continue;
    model.hash = mix_bits(model.hash + model.inputs[i]->hash);
    has_inputs = true;
    has_only_constants &= is_constant(model.inputs[i]);
  }
  if (has_inputs && has_only_constants) model.role = ROLE_CONSTANT;
  if (model.role == ROLE_CONSTANT) model.cost = (Effort){0};
  find_home(code, &model);
  Expression *known = g_hash_table_lookup(code->by_hash, &model.hash);
  if (known && dominates(known->home, model.home)) return known;
  Expression *added = add(code, model);
  g_hash_table_replace(code->by_hash, &added->hash, added);
  return added;
}

Expression *exact_of(Expressions *code, Value value) {
  Expression *known = g_hash_table_lookup(code->exact, value);
  if (known) return known;
  Expression *outside =
      add(code, (Expression){.role = LLVMIsAConstant(value) ? ROLE_CONSTANT : ROLE_PLAIN,
                             .share = 1,
                             .home = code->outline.nodes->pdata[0],
                             .hash = mix_bits((uintptr_t)value)});
  g_hash_table_insert(code->exact, value, outside);
  return outside;
}

Expression *base_of(Expressions *code, Value value) {
  Expression *base = g_hash_table_lookup(code->bases, value);
  if (!base) base = exact_of(code, value);
  return is_constant(base) ? NULL : base;
}
