#include "tools/fix/source/variables.h"
#include "base/formats/report_format.h"
#include "tools/fix/source/lines.h"
#include <string.h>

bool is_assignment(const Node *node) {
  static const char *const operators[] = {
      "=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>=", "++", "--", NULL};
  return g_strv_contains(operators, node_operator(node));
}

bool has_side_effects(const Node *node) {
  EACH_NODE(inner, node) if (is_assignment(inner) || node_is(inner, CALLS)) return true;
  return false;
}

const Node *base_variable(const Node *expression) {
  while (expression && !node_is(expression, "DeclRefExpr"))
    expression = node_operand(expression, 0);
  return expression;
}

static bool same_variable(const Node *one, const Node *other) {
  return *node_variable(one) && strcmp(node_variable(one), node_variable(other)) == 0;
}

const Node *declaration_in(const Node *scope, const Node *reference) {
  EACH_NODE(node, scope) {
    if (node_is(node, "VarDecl ParmVarDecl") && same_variable(node, reference)) return node;
  }
  return NULL;
}

/* In a template, clang does not yet convert an operand to its value. */
static bool only_reads(const Node *reference) {
  const Node *use = reference, *user = use->parent;
  while (node_is(user, "ParenExpr MemberExpr") && !node_has(user, "isArrow"))
    use = user, user = user->parent;
  if (is_assignment(user)) return use != node_operand(user, 0);
  if (node_is(user, "UnaryOperator")) return strcmp(node_operator(user), "&") != 0;
  if (node_is(user, "VarDecl"))
    return !strchr(report_string(json_object_get(user->facts, "type"), "qualType"), '&');
  return !node_is(user, CALLS " GCCAsmStmt");
}

bool may_change_in(const Node *scope, const Node *reference) {
  EACH_NODE(node, scope) {
    if (node_is(node, "DeclRefExpr") && same_variable(node, reference) && !only_reads(node))
      return true;
  }
  return false;
}

typedef struct {
  bool (*is_origin)(const Node *node, const Node *context);
  const Node *context;
  GHashTable *followed;
} Tracing;

/* A store through the variable does not count, or every value in shared memory would differ. */
static bool defines(const Node *node, const Node *reference) {
  if (!is_assignment(node)) return node_is(node, "VarDecl") && same_variable(node, reference);
  const Node *target = node_bare(node_operand(node, 0));
  while (node_is(target, "MemberExpr") && !node_has(target, "isArrow"))
    target = node_bare(node_child(target, 0));
  return same_variable(target, reference);
}

static bool comes_from(const Node *expression, Tracing *tracing) {
  EACH_NODE(node, expression) {
    if (tracing->is_origin(node, tracing->context)) return true;
    if (!node_is(node, "DeclRefExpr") ||
        !g_hash_table_add(tracing->followed, (char *)node_variable(node)))
      continue;
    const Node *body = function_body(node);
    EACH_NODE(other, body) {
      if (defines(other, node) && comes_from(other, tracing)) return true;
    }
  }
  return false;
}

static bool trace(const Node *expression, Tracing tracing) {
  g_autoptr(GHashTable) followed = tracing.followed = g_hash_table_new(g_str_hash, g_str_equal);
  return comes_from(expression, &tracing);
}

static bool is_of_thread(const Node *node, const Node *function) {
  if (node_is(node, CALLS " CXXThisExpr")) return true;
  if (!node_is(node, "DeclRefExpr")) return false;
  return strcmp(node_name(node), "threadIdx") == 0 ||
         (node_is(declaration_in(function, node), "ParmVarDecl") &&
          !node_find(function, "CUDAGlobalAttr"));
}

bool may_differ_by_thread(const Node *expression) {
  return trace(expression, (Tracing){is_of_thread, .context = function_body(expression)->parent});
}

static bool is_of_round(const Node *node, const Node *loop) {
  return node_is(node, "DeclRefExpr") && may_change_in(loop, node);
}

bool may_differ_by_round(const Node *expression, const Node *loop) {
  return trace(expression, (Tracing){is_of_round, .context = loop});
}

bool is_strided(const Node *loop) {
  for (int i = 0; node_child(loop, i); i++)
    if (node_child(loop, i) != loop_body(loop) && may_differ_by_thread(node_child(loop, i)))
      return true;
  return false;
}

char *unused_name(const Source *source, const char *stem) {
  for (unsigned number = 1;; number++) {
    char *name = number > 1 ? g_strdup_printf("%s%u", stem, number) : g_strdup(stem);
    g_autofree char *pattern = g_strdup_printf("\\b%s\\b", name);
    if (!count_matches(pattern, source->text)) return name;
    g_free(name);
  }
}
