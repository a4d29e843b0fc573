/* node.h: clang's syntax tree of a function, and what its nodes mean.
 *
 * A node's range is in the text as it was written, so whatever comes from a macro has the range of
 * the macro's whole use. In a template, the tree is that of the template itself. */
#ifndef CUEMU_NODE_H
#define CUEMU_NODE_H
#include "tools/fix/source/revision.h"
#include <jansson.h>

typedef struct Node {
  const char *kind;    /* clang's name, such as "IfStmt" */
  const json_t *facts; /* the rest of what clang says of it */
  const struct Node *parent;
  GPtrArray *children;
  const Source *source;
  size_t begin, end; /* both 0 if it has no text in this file */
  bool is_macro;     /* it lies wholly in one use of a macro */
} Node;

/* Visits `root` and all below it, in the order of the text. */
#define EACH_NODE(node, root)                                                                      \
  for (const Node *node = (root); node; node = node_following(node, root))
const Node *node_following(const Node *node, const Node *root);

/* `kinds` are separated by spaces. False for NULL. */
bool node_is(const Node *node, const char *kinds);
bool node_has(const Node *node, const char *fact);
/* NULL if there is none. A negative index counts from the end. */
const Node *node_child(const Node *node, int index);
int node_index(const Node *node);
/* The nearest node of those kinds above `node`, within its function. */
const Node *node_enclosing(const Node *node, const char *kinds);
/* The first node of those kinds in or below `node`. */
const Node *node_find(const Node *node, const char *kinds);
bool node_contains(const Node *outer, const Node *inner);
/* Without parentheses and what clang adds implicitly. */
const Node *node_bare(const Node *node);
char *node_text(const Node *node);
/* Whether both are written alike, but for white space. */
bool node_same_text(const Node *one, const Node *other);
/* Its type without const and volatile. NULL if that depends on a template and has no name. */
char *node_type(const Node *node);
/* The name that it declares, refers to or calls; "" if it has none. */
const char *node_name(const Node *node);
/* What identifies the variable that it declares or refers to; "" if there is none. */
const char *node_variable(const Node *node);
/* Such as "+="; "" if it is no operator. */
const char *node_operator(const Node *node);
const Node *node_operand(const Node *node, int index);

#define LOOPS "ForStmt WhileStmt DoStmt CXXForRangeStmt"
#define CALLS "CallExpr CXXMemberCallExpr"
#define JUMPS "ReturnStmt BreakStmt ContinueStmt GotoStmt"

/* The body of the function or lambda that it is in. */
const Node *function_body(const Node *node);
const Node *loop_body(const Node *loop);
const Node *if_condition(const Node *branch);
/* The innermost statement that holds the node, and that another can be put beside. */
const Node *statement_of(const Node *node);
/* After its semicolon, which clang leaves out of most ranges. */
size_t statement_end(const Node *statement);
/* The child of `ancestor` that holds the node. */
const Node *child_holding(const Node *ancestor, const Node *node);
const Node *common_ancestor(const Node *one, const Node *other);

#endif
