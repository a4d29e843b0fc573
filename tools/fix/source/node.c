#include "tools/fix/source/node.h"
#include "base/formats/report_format.h"
#include "tools/fix/source/lines.h"
#include <string.h>

#define FUNCTIONS "FunctionDecl CXXMethodDecl CXXConstructorDecl CXXDestructorDecl LambdaExpr"
#define WRAPPERS                                                                                   \
  "ImplicitCastExpr ParenExpr ExprWithCleanups MaterializeTemporaryExpr CXXBindTemporaryExpr "     \
  "ConstantExpr"

bool node_is(const Node *node, const char *kinds) {
  size_t length = node ? strlen(node->kind) : 0;
  for (const char *at = kinds; length && (at = strstr(at, node->kind)); at += length)
    if ((at == kinds || at[-1] == ' ') && (!at[length] || at[length] == ' ')) return true;
  return false;
}

bool node_has(const Node *node, const char *fact) {
  const json_t *value = json_object_get(node->facts, fact);
  return value && !json_is_false(value);
}

const Node *node_child(const Node *node, int index) {
  int count = node ? (int)node->children->len : 0;
  if (index < 0) index += count;
  return index >= 0 && index < count ? node->children->pdata[index] : NULL;
}

int node_index(const Node *node) {
  guint index = 0;
  g_ptr_array_find(node->parent->children, node, &index);
  return (int)index;
}

const Node *node_following(const Node *node, const Node *root) {
  if (node->children->len) return node_child(node, 0);
  for (; node != root; node = node->parent)
    if (node != node_child(node->parent, -1)) return node_child(node->parent, node_index(node) + 1);
  return NULL;
}

const Node *node_enclosing(const Node *node, const char *kinds) {
  while ((node = node->parent) && !node_is(node, kinds))
    if (node_is(node, FUNCTIONS)) return NULL;
  return node;
}

const Node *node_find(const Node *node, const char *kinds) {
  EACH_NODE(inner, node) if (node_is(inner, kinds)) return inner;
  return NULL;
}

bool node_contains(const Node *outer, const Node *inner) {
  while (inner && inner != outer) inner = inner->parent;
  return inner != NULL;
}

const Node *node_bare(const Node *node) {
  while (node_is(node, WRAPPERS)) node = node_child(node, 0);
  return node;
}

char *node_text(const Node *node) {
  return g_strndup(node->source->text + node->begin, node->end - node->begin);
}

static char *text_without_space(const Node *node) {
  GString *text = g_string_new("");
  for (size_t at = node->begin; at < node->end; at++)
    if (!g_ascii_isspace(node->source->text[at])) g_string_append_c(text, node->source->text[at]);
  return g_string_free(text, false);
}

bool node_same_text(const Node *one, const Node *other) {
  g_autofree char *a = text_without_space(node_bare(one)),
                  *b = text_without_space(node_bare(other));
  return strcmp(a, b) == 0;
}

char *node_type(const Node *node) {
  const char *type = report_string(json_object_get(node->facts, "type"), "qualType");
  if (!*type || *type == '<' || count_matches("\\bauto\\b", type)) return NULL;
  return first_match(strchr(type, '*') ? "^(.*\\*)" : "^(?:const |volatile )*(.*)", type);
}

const char *node_name(const Node *node) {
  node = node_bare(node);
  if (!node) return "";
  if (node_is(node, CALLS " CXXOperatorCallExpr CUDAKernelCallExpr"))
    return node_name(node_child(node, 0));
  const json_t *declaration = json_object_get(node->facts, "referencedDecl");
  if (declaration) return report_string(declaration, "name");
  return report_string(node->facts, node_has(node, "member") ? "member" : "name");
}

const char *node_variable(const Node *node) {
  if (node_is(node, "VarDecl ParmVarDecl")) return report_string(node->facts, "id");
  const json_t *declaration = node ? json_object_get(node->facts, "referencedDecl") : NULL;
  bool is_variable = g_str_has_suffix(report_string(declaration, "kind"), "VarDecl");
  return is_variable ? report_string(declaration, "id") : "";
}

const char *node_operator(const Node *node) {
  if (!node_is(node, "CXXOperatorCallExpr"))
    return node ? report_string(node->facts, "opcode") : "";
  const char *name = node_name(node);
  return g_str_has_prefix(name, "operator") ? name + strlen("operator") : "";
}

const Node *node_operand(const Node *node, int index) {
  return node_child(node, index + node_is(node, "CXXOperatorCallExpr " CALLS));
}

const Node *function_body(const Node *node) {
  const Node *function = node_enclosing(node, FUNCTIONS);
  for (int i = 0; node_child(function, i); i++)
    if (node_is(node_child(function, i), "CompoundStmt")) return node_child(function, i);
  return NULL;
}

const Node *loop_body(const Node *loop) {
  return node_child(loop, node_is(loop, "DoStmt") ? 0 : -1);
}

const Node *if_condition(const Node *branch) {
  return node_child(branch, node_has(branch, "hasElse") ? -3 : -2);
}

static bool is_statement(const Node *node) {
  const Node *parent = node->parent;
  if (!parent || parent->is_macro || !node->end) return false;
  if (node_is(parent, "IfStmt")) return node_index(node) > node_index(if_condition(parent));
  return node_is(parent, LOOPS) ? node == loop_body(parent) : node_is(parent, "CompoundStmt");
}

const Node *statement_of(const Node *node) {
  while (node && !is_statement(node)) node = node->parent;
  return node;
}

size_t statement_end(const Node *statement) {
  const char *text = statement->source->text;
  size_t next = skip_space(text, statement->end);
  return text[statement->end - 1] != ';' && text[next] == ';' ? next + 1 : statement->end;
}

const Node *child_holding(const Node *ancestor, const Node *node) {
  while (node && node->parent != ancestor) node = node->parent;
  return node;
}

const Node *common_ancestor(const Node *one, const Node *other) {
  while (one && !node_contains(one, other)) one = one->parent;
  return one;
}
