/* Recognising barriers, and spelling new ones. */
#include "tools/fix/repairs/repairs.h"

/* The narrowest scope counts for a group of an unknown type. */
static BarrierScope scope_of_group(const Node *call) {
  EACH_NODE(node, call) {
    const char *type = node == call || node_is(node, "MemberExpr") ? NULL : node_type(node);
    if (type && count_matches("^[\\w:]*\\bcluster_group\\b", type)) return CLUSTER_BARRIER;
    if (type && count_matches("^[\\w:]*\\bthread_block\\b", type)) return BLOCK_BARRIER;
  }
  return WARP_BARRIER;
}

bool is_barrier(const Node *statement, BarrierScope scope) {
  const Node *call = node_bare(statement);
  const char *name = node_is(call, CALLS) ? node_name(call) : "";
  if (strcmp(name, "__syncthreads") == 0) return scope <= BLOCK_BARRIER;
  if (strcmp(name, "__syncwarp") == 0) return scope == WARP_BARRIER;
  return strcmp(name, "sync") == 0 && scope <= scope_of_group(call);
}

static bool is_in_scope(const Node *barrier, const Node *place) {
  const Node *function = function_body(place)->parent;
  EACH_NODE(node, barrier) {
    const Node *declaration = declaration_in(function, node);
    if (node_is(declaration, "VarDecl") &&
        (declaration->end > place->begin ||
         !node_contains(node_enclosing(declaration, "CompoundStmt"), place)))
      return false;
  }
  return true;
}

char *barrier_near(const Node *node, BarrierScope scope) {
  if (scope == WARP_BARRIER) return optional_statement("__syncwarp();");
  const Node *body = function_body(node);
  EACH_NODE(other, body) {
    if (other != statement_of(other) || !is_barrier(other, scope) || is_barrier(other, scope + 1) ||
        !is_in_scope(other, node))
      continue;
    char *text = text_without_marks(node_text(other));
    if (count_matches("^[\\w:.]+ ?\\(\\w*\\)\\z", text))
      return optional_statement(g_strconcat(text, ";", NULL));
  }
  return optional_statement(scope == BLOCK_BARRIER ? "__syncthreads();"
                                                   : "cooperative_groups::this_cluster().sync();");
}
