/* Moving a barrier out of an `if`, which is split in two where the barrier stood:
 *
 *     if (c) {                   int x;
 *       int x = a;               if (c) { x = a; }
 *       __syncthreads();   =>    __syncthreads();
 *       b = x;                   if (c) { b = x; }
 *     }
 *
 * An earlier `if (c) return;` is moved past the barrier, and what was between runs only if !c. */
#include "tools/fix/repairs/repairs.h"

/* Finds the barrier again after each edit. It stands before the barrier's semicolon. */
#define CURSOR "/*cuemu-here*/"

/* The `if` whose first branch is, or directly holds, the statement. */
static const Node *guard_of(const Node *statement) {
  const Node *body = node_is(statement->parent, "CompoundStmt") ? statement->parent : statement;
  const Node *branch = body->parent;
  if (!node_is(branch, "IfStmt") || node_index(body) != node_index(if_condition(branch)) + 1)
    return NULL;
  return branch;
}

static bool is_under_divergent_guard(const Node *statement) {
  while ((statement = guard_of(statement)))
    if (may_differ_by_thread(if_condition(statement))) return true;
  return false;
}

static bool can_be_split(const Node *branch, const Node *barrier) {
  if (node_has(branch, "hasInit") || node_has(branch, "hasVar") || branch != statement_of(branch) ||
      !count_matches("\\Aif\\s*\\(", node_text(branch)) ||
      count_matches("^\\s*#\\s*(if|el|endif)", node_text(branch)))
    return false;
  /* Barriers in both branches may be meant to meet. */
  if (node_has(branch, "hasElse")) EACH_NODE(node, node_child(branch, -1)) {
      if (is_barrier(node, WARP_BARRIER)) return false;
    }
  return node_is(barrier->parent, "CompoundStmt") || !node_has(branch, "hasElse");
}

/* Whether the condition has the same value after the first half as before it. */
static bool can_be_repeated(const Node *condition, const Node *branch) {
  if (has_side_effects(condition)) return false;
  const Node *function = function_body(branch)->parent;
  EACH_NODE(node, condition) {
    if (node_is(node, "ArraySubscriptExpr CXXOperatorCallExpr") || node_has(node, "isArrow") ||
        (node_is(node, "UnaryOperator") && strcmp(node_operator(node), "*") == 0))
      return false;
    if (!*node_variable(node)) continue;
    const Node *declaration = declaration_in(function, node);
    if (may_change_in(branch, node) || (declaration && node_find(declaration, "CUDASharedAttr")))
      return false;
  }
  return true;
}

typedef struct {
  const Node *branch, *body, *barrier;
  const char *text, *separator;
  GString *code;
} Split;

static void add_line(Split *split, const char *line) {
  g_string_append_printf(split->code, "%s%s", split->code->len ? split->separator : "", line);
}

static bool is_used_after_barrier(const Split *split, const Node *declarations) {
  EACH_NODE(node, split->body) {
    if (node->begin > split->barrier->begin && declaration_in(declarations, node)) return true;
  }
  return false;
}

static bool would_clash(const Split *split, const Node *variable) {
  EACH_NODE(node, split->branch->parent) {
    if (*node_variable(node) && strcmp(node_name(node), node_name(variable)) == 0 &&
        strcmp(node_variable(node), node_variable(variable)) != 0)
      return true;
  }
  return false;
}

/* Declares the variables ahead of the `if`, and appends their initialisers as assignments. */
static bool move_declarations(Split *split, const Node *declarations, GString *half) {
  const char *gap = "";
  for (int i = 0; node_child(declarations, i); i++) {
    const Node *variable = node_child(declarations, i), *value = node_child(variable, 0);
    const char *type = node_type(variable), *name = node_name(variable),
               *form = report_string(variable->facts, "init");
    if (!node_is(variable, "VarDecl") || !type || strpbrk(type, "&[(") || variable->is_macro ||
        node_has(variable, "storageClass") || would_clash(split, variable))
      return false;
    /* clang gives a struct without an initialiser a call of its constructor. */
    bool has_value = strcmp(form, "c") == 0;
    if (*form && !has_value && strcmp(node_text(value), name) != 0) return false;
    bool is_number = !node_is(node_bare(value), "CXXConstructExpr InitListExpr") &&
                     count_matches("\\b(char|short|int|long|float|double|\\w+_t)$", type);
    add_line(split, g_strdup_printf("%s%s%s%s;", type, g_str_has_suffix(type, "*") ? "" : " ", name,
                                    is_number ? " = 0" : "{}"));
    if (has_value) g_string_append_printf(half, "%s%s = %s;", gap, name, node_text(value));
    gap = separator_at(declarations);
  }
  return true;
}

/* The text from `at`, just before statement `first`, up to the barrier. NULL if a variable that
 * both halves use cannot be moved. */
static char *first_half(Split *split, int first, size_t at) {
  GString *half = g_string_new("");
  size_t end = split->barrier->begin;
  for (int i = first; i < node_index(split->barrier); i++) {
    const Node *statement = node_child(split->body, i);
    if (!node_is(statement, "DeclStmt") || !is_used_after_barrier(split, statement)) continue;
    g_string_append_len(half, split->text + at, (gssize)(statement->begin - at));
    if (!move_declarations(split, statement, half)) return NULL;
    at = statement_end(statement);
  }
  return g_strchomp(g_string_append_len(half, split->text + at, (gssize)(end - at))->str);
}

static char *slice(const Split *split, size_t begin, size_t end) {
  return g_strndup(split->text + begin, end - begin);
}

/* A body's braces stay as they were written, unless it is now one statement that `fix` made. */
static void add_half(Split *split, const char *condition, const char *half, bool may_drop_braces) {
  const Node *written = if_condition(split->branch);
  char *head = g_strconcat(slice(split, split->branch->begin, written->begin), condition,
                           slice(split, written->end, split->body->begin), NULL);
  size_t close = split->body->end - 1;
  if (may_drop_braces && count_matches("\\A\\s*[^;{}\\r\\n]*;\\z", half))
    add_line(split, g_strconcat(g_strchomp(head), " ", g_strchug(g_strdup(half)), NULL));
  else
    add_line(split,
             g_strconcat(head, "{", half, starts_line(split->text, close) ? split->separator : " ",
                         "}", NULL));
}

static bool had_braces(const Node *branch) {
  const Node *body = node_child(branch, node_index(if_condition(branch)) + 1);
  char *head = g_strndup(branch->source->text + branch->begin, body->begin + 1 - branch->begin);
  return node_has(branch, "hasElse") || strstr(original_text(branch->source->path), head);
}

static const Source *split_branch(const Node *branch, const Node *barrier) {
  Split split = {
      branch,          barrier->parent, barrier, branch->source->text, separator_at(branch),
      g_string_new("")};
  size_t end = statement_end(barrier);
  if (split.body == branch)
    return has_side_effects(if_condition(branch))
               ? NULL
               : replace_statement(branch, slice(&split, barrier->begin, end), true);
  if (ends_line(split.text, end)) end = line_end(split.text, end);
  char *first = first_half(&split, 0, split.body->begin + 1),
       *condition = node_text(if_condition(branch));
  if (!first) return NULL;
  bool has_first = *first || node_has(branch, "hasElse"),
       has_second = barrier != node_child(split.body, -1), may_drop_braces = !had_braces(branch);
  if ((has_second || !has_first) && !can_be_repeated(if_condition(branch), branch)) {
    char *name = unused_name(branch->source, "active");
    add_line(&split, g_strdup_printf("bool %s = %s;", name, condition));
    condition = name;
  }
  if (has_first) add_half(&split, condition, first, may_drop_braces);
  if (node_has(branch, "hasElse"))
    g_string_append(split.code, slice(&split, split.body->end, statement_end(branch)));
  add_line(&split, slice(&split, barrier->begin, end));
  if (has_second)
    add_half(&split, condition, g_strchomp(slice(&split, end, split.body->end - 1)),
             may_drop_braces);
  return replace_statement(branch, split.code->str, true);
}

/* The last `if (c) return;` before the barrier, unless another barrier stands between. */
static const Node *early_exit(const Node *barrier) {
  if (barrier->parent != function_body(barrier)) return NULL;
  for (int i = node_index(barrier); i-- > 0;) {
    const Node *statement = node_child(barrier->parent, i), *leave = node_child(statement, 1);
    EACH_NODE(node, statement) if (is_barrier(node, BLOCK_BARRIER)) return NULL;
    if (!node_find(statement, "ReturnStmt")) continue;
    if (node_is(leave, "CompoundStmt")) leave = node_child(leave, 0);
    bool is_plain = node_is(statement, "IfStmt") && !statement->is_macro &&
                    statement->children->len == 2 && node_is(leave, "ReturnStmt");
    return is_plain && may_differ_by_thread(if_condition(statement)) &&
                   can_be_repeated(if_condition(statement), barrier->parent)
               ? statement
               : NULL;
  }
  return NULL;
}

static const Source *pass_exit(const Node *exit, const Node *barrier) {
  Split split = {
      exit, exit->parent, barrier, exit->source->text, separator_at(exit), g_string_new("")};
  size_t exit_end = statement_end(exit), end = statement_end(barrier);
  if (ends_line(split.text, exit_end)) exit_end = line_end(split.text, exit_end);
  if (ends_line(split.text, end)) end = line_end(split.text, end);
  char *half = first_half(&split, node_index(exit) + 1, exit_end);
  if (!half || count_matches("^\\s*#\\s*(if|el|endif)", half)) return NULL;
  if (*half) add_line(&split, guarded_lines(exit, negation_of(if_condition(exit)), half));
  add_line(&split, slice(&split, barrier->begin, end));
  add_line(&split, slice(&split, exit->begin, exit_end));
  return source_replace(exit->source, exit->begin, end, split.code->str);
}

static bool is_in_branch(const Node *barrier) {
  return is_under_divergent_guard(barrier) && can_be_split(guard_of(barrier), barrier);
}

/* `at` is in the barrier. */
static const Source *hoist(const Source *source, size_t at) {
  const Node *barrier = statement_of(syntax_at(source, at));
  while (barrier && (is_in_branch(barrier) || early_exit(barrier))) {
    size_t end = statement_end(barrier) - 1;
    barrier = statement_of(syntax_at(source_replace(source, end, end, CURSOR), barrier->begin));
    if (!barrier) break;
    const Source *moved = is_in_branch(barrier) ? split_branch(guard_of(barrier), barrier)
                                                : pass_exit(early_exit(barrier), barrier);
    if (!moved) break;
    at = (size_t)(strstr(moved->text, CURSOR) - moved->text);
    source = source_replace(moved, at, at + strlen(CURSOR), "");
    barrier = statement_of(syntax_at(source, at - 1));
  }
  return source;
}

const Source *hoist_added_barrier(const Source *before, const Source *edited) {
  if (!edited) return NULL;
  size_t same = 0;
  while (before->text[same] && before->text[same] == edited->text[same]) same++;
  return hoist(edited, next_optional(edited->text, same));
}

bool repair_divergent_barrier(Attempt *attempt) {
  if (!finding_has(attempt, "kind", "barrier-divergence")) return false;
  EACH_JSON(site, json_object_get(attempt->finding, "sites")) {
    const Node *barrier = statement_of(syntax_of_site(attempt->revision, site));
    if (!barrier || !is_barrier(barrier, BLOCK_BARRIER)) continue;
    const Source *hoisted = hoist(barrier->source, barrier->begin);
    if (hoisted != barrier->source && attempt->offer(attempt, hoisted, MAY_HELP)) return true;
  }
  return false;
}
