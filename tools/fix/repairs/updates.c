/* Statements that read and write: splitting one in two, and making one atomic. */
#include "tools/fix/repairs/repairs.h"

Update update_around(const Node *node) {
  const Node *statement = statement_of(node);
  if (node == statement) node = node_bare(node);
  while (node && !is_assignment(node)) node = node == statement ? NULL : node->parent;
  if (!node || node->is_macro) return (Update){0};
  const char *symbol = node_operator(node);
  return (Update){node, node_operand(node, 0), strchr(symbol, '=') ? node_operand(node, 1) : NULL,
                  symbol};
}

static bool is_whole_statement(const Node *expression) {
  return node_bare(statement_of(expression)) == expression;
}

const Source *split_update(Update update, const char *barrier) {
  if (!is_whole_statement(update.whole) || has_side_effects(update.target)) return NULL;
  const Node *statement = statement_of(update.whole);
  const char *text = statement->source->text, *type = node_type(update.value);
  if (!type) type = node_type(update.target);
  char *name = unused_name(statement->source, *update.symbol == '=' ? "updated" : "operand");
  char *code =
      g_strdup_printf("%s %s = \1;\n%s\n%.*s%s;", type ? type : "auto", name, barrier,
                      (int)(update.value->begin - statement->begin), text + statement->begin, name);
  /* The value may have line ends of its own, which must not be indented again. */
  const Source *source = replace_statement(statement, code, false);
  size_t at = (size_t)(strchr(source->text + statement->parent->begin, '\1') - source->text);
  return source_replace(source, at, at + 1, node_text(update.value));
}

static bool is_one_of(const char *symbol, const char *symbols) {
  return strlen(symbol) == 1 && strchr(symbols, *symbol);
}

/* `x + a - b` counts as adding `a - b`. */
static bool as_operation(const Node *target, const Node *value, const char **symbol,
                         char **operand) {
  if (!node_is(value, "BinaryOperator CXXOperatorCallExpr") || value->is_macro) return false;
  const Node *first = value;
  while (is_one_of(node_operator(first), "+-") &&
         is_one_of(node_operator(node_operand(first, 0)), "+-"))
    first = node_operand(first, 0);
  *symbol = node_operator(first);
  if (node_same_text(node_operand(first, 0), target) && (first == value || **symbol == '+')) {
    size_t begin = node_operand(first, 1)->begin;
    *operand = g_strndup(value->source->text + begin, value->end - begin);
    return true;
  }
  *symbol = node_operator(value);
  *operand = node_text(node_operand(value, 0));
  return is_one_of(*symbol, "+&|^") && node_same_text(node_operand(value, 1), target);
}

static bool as_extreme(const Node *target, const Node *value, const char **symbol, char **operand) {
  *symbol = node_is(value, "CallExpr") ? node_name(value) : "";
  if ((strcmp(*symbol, "max") != 0 && strcmp(*symbol, "min") != 0) || value->is_macro ||
      !node_operand(value, 1))
    return false;
  int other = node_same_text(node_operand(value, 0), target);
  *operand = node_text(node_operand(value, other));
  return node_same_text(node_operand(value, !other), target);
}

bool update_as_operation(Update update, const char **symbol, char **operand) {
  if (!update.whole) return false;
  if (strcmp(update.symbol, "=") != 0) {
    *symbol = g_strndup(update.symbol, strlen(update.symbol) - 1);
    *operand = update.value ? node_text(update.value) : "1";
    return true;
  }
  const Node *value = node_bare(update.value);
  return !has_side_effects(update.target) && (as_operation(update.target, value, symbol, operand) ||
                                              as_extreme(update.target, value, symbol, operand));
}

static char *address_of(const Node *target) {
  target = node_bare(target);
  bool is_pointee = node_is(target, "UnaryOperator") && *node_operator(target) == '*';
  return is_pointee && !target->is_macro ? node_text(node_child(target, 0))
                                         : g_strconcat("&", node_text(target), NULL);
}

static bool is_floating(const Node *node) {
  const char *type = node ? node_type(node) : NULL;
  return type && count_matches("^(float|double)$", type);
}

static char *atomic_call(const Node *target, const char *symbol, const char *operand) {
  static const char *const functions[][2] = {{"+", "Add"},  {"-", "Sub"}, {"&", "And"},
                                             {"|", "Or"},   {"^", "Xor"}, {"max", "Max"},
                                             {"min", "Min"}};
  if (*symbol == '-' && is_floating(target))
    return g_strdup_printf("atomicAdd(%s, -(%s))", address_of(target), operand);
  for (size_t i = 0; i < G_N_ELEMENTS(functions); i++)
    if (strcmp(symbol, functions[i][0]) == 0)
      return g_strdup_printf("atomic%s(%s, %s)", functions[i][1], address_of(target), operand);
  return NULL;
}

static const Source *make_atomic(Update update) {
  const char *symbol;
  char *operand;
  if (!update_as_operation(update, &symbol, &operand)) return NULL;
  /* An integer that takes a fraction is rounded after the operation, not before. */
  if (update.value && is_floating(node_bare(update.value)) && !is_floating(update.target))
    return NULL;
  char *call = atomic_call(update.target, symbol, operand);
  /* An atomic returns the old value. */
  if (call && !is_whole_statement(update.whole) && !node_has(update.whole, "isPostfix"))
    call = update.value ? NULL : g_strdup_printf("(%s %s 1)", call, symbol);
  return call ? source_replace(update.whole->source, update.whole->begin, update.whole->end,
                               optional_code(text_without_marks(call), node_text(update.whole)))
              : NULL;
}

/* `if (v > x) x = v;` */
static const Source *make_atomic_extreme(Update update) {
  const Node *statement = statement_of(update.whole), *body = statement;
  if (node_is(body->parent, "CompoundStmt") && body->parent->children->len == 1)
    body = body->parent;
  const Node *branch = body->parent;
  if (strcmp(update.symbol, "=") != 0 || !node_is(branch, "IfStmt") || branch->children->len != 2 ||
      !is_whole_statement(update.whole) || has_side_effects(if_condition(branch)))
    return NULL;
  const Node *test = node_bare(if_condition(branch));
  if (!count_matches("^[<>]=?$", node_operator(test))) return NULL;
  int side = node_same_text(node_operand(test, 1), update.target);
  if (!node_same_text(node_operand(test, side), update.target) ||
      !node_same_text(node_operand(test, !side), update.value))
    return NULL;
  const char *symbol = (*node_operator(test) == '>') == side ? "max" : "min";
  return source_replace(
      branch->source, branch->begin, statement_end(branch),
      g_strconcat(atomic_call(update.target, symbol, node_text(update.value)), ";", NULL));
}

/* Whether the access is to the update's own target, and not to another cell that it reads. */
static bool is_to_target(Update update, const Node *access) {
  if (!update.value || !node_contains(update.value, access)) return true;
  for (; access != update.whole; access = access->parent)
    if (node_same_text(access, update.target)) return true;
  return false;
}

/* Whether the two accesses differ along an axis of `index` that the kernel never looks at. */
static bool repeats_work(const Attempt *attempt, const Node *body, const char *key,
                         const char *index) {
  g_autofree char *text = node_text(body);
  for (size_t axis = 0; axis < 3; axis++) {
    g_autofree char *pattern = g_strdup_printf("\\b%s\\b(?!\\.[^%c])", index, "xyz"[axis]);
    if (!json_equal(json_array_get(json_object_get(finding_site(attempt, 0), key), axis),
                    json_array_get(json_object_get(finding_site(attempt, 1), key), axis)) &&
        !count_matches(pattern, text))
      return true;
  }
  return false;
}

/* As in `c[threadIdx.x] += a[threadIdx.x]` with several blocks: the index lacks a term, and an
 * atomic would add each value several times. */
static bool may_lack_a_term(const Attempt *attempt, Update update) {
  const Node *body = function_body(update.whole);
  return node_find(body->parent, "CUDAGlobalAttr") && count_matches("threadIdx", node_text(body)) &&
         may_differ_by_thread(update.target) &&
         (is_within_block(attempt) ? repeats_work(attempt, body, "thread", "threadIdx")
                                   : repeats_work(attempt, body, "block", "blockIdx"));
}

/* An atomic would end these races, and count some values several times. */
static bool would_repeat_values(const Attempt *attempt) {
  return finding_has(attempt, "cause", "short-stride") ||
         finding_has(attempt, "cause", "repeated-index") ||
         json_object_get(json_object_get(attempt->finding, "evidence"), "threads_with_one_value");
}

bool repair_with_atomic(Attempt *attempt) {
  if (!is_race_of_threads(attempt) || would_repeat_values(attempt)) return false;
  const Node *accesses[] = {syntax_of_site(attempt->revision, finding_site(attempt, 0)),
                            syntax_of_site(attempt->revision, finding_site(attempt, 1))};
  for (size_t i = 0; i < G_N_ELEMENTS(accesses); i++) {
    Update update = accesses[i] ? update_around(accesses[i]) : (Update){0};
    if (!update.whole || !is_to_target(update, accesses[i]) || may_lack_a_term(attempt, update))
      continue;
    const Node *other = accesses[!i], *branch = node_enclosing(update.whole, "IfStmt");
    bool meets_itself = node_contains(update.whole, other) && is_to_target(update, other);
    bool is_named = finding_has(attempt, "cause", "needs-atomic");
    if ((meets_itself || is_named) && attempt->offer(attempt, make_atomic(update), CURES))
      return true;
    if (branch && node_contains(branch, other) &&
        attempt->offer(attempt, make_atomic_extreme(update), CURES))
      return true;
  }
  return false;
}
