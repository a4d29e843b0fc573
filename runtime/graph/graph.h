/* graph.h: graphs of work. An executable graph is a private copy, with its nodes put in order. */
#ifndef CUEMU_RUNTIME_GRAPH_H
#define CUEMU_RUNTIME_GRAPH_H
#include "runtime/core/capture_state.h"
#include "runtime/core/handle.h"
#include "runtime/graph/work.h"

typedef struct CUgraphNode_st Node;

struct CUgraphNode_st {
  Graph *graph;
  size_t index;           /* in its graph's list */
  uint64_t id, source_id; /* the second is of the node that it is a copy of */
  NodeList after;
  Work work;
  bool is_disabled;
  cudaLaunchAttributeValue *attributes; /* by id, once one is set */
};

typedef struct Condition {
  Pooled *value;
  bool has_default; /* which each launch starts from */
  unsigned default_value;
  struct Condition *next;
} Condition;

struct CUgraph_st {
  NodeList nodes; /* in the order of their making */
  NodeList order; /* of an executable one: each node comes after those that it waits for */
  Condition *conditions;
  struct Ownership *owned; /* see user_object.c */
  bool is_nested;          /* it belongs to a node */
};

typedef struct CUgraphExec_st {
  Graph *graph;
  unsigned long long flags;
  Frontier latest; /* launches of one executable graph never overlap */
} Exec;

#define GRAPH_BEGIN()                                                                              \
  API_BEGIN();                                                                                     \
  HOLD(&graphs_lock)

#define EACH_NODE(node, list)                                                                      \
  for (Node * node, **node##_at = (list).items;                                                    \
       node##_at && node##_at < (list).items + (list).count && (node = *node##_at); node##_at++)

bool nodes_has(const NodeList *list, const Node *node);
/* Adds those that it lacks. */
void nodes_merge(NodeList *list, Node *const *nodes, size_t count);

Graph *graph_new(void);
Graph *graph_copy(const Graph *graph);
void graph_free(Graph *graph);
/* Refuses a graph with memory nodes or conditions. */
cudaError_t graph_check_copyable(const Graph *graph);
cudaError_t graph_check_members(const Graph *graph, Node *const *nodes, size_t count);
/* Takes the work over. */
Node *graph_add(Graph *graph, Node *const *after, size_t count, Work work);
/* Takes over work of the same type. A kernel keeps its attributes. */
void node_set_work(Node *node, Work work);
/* The copy of `source`, at any depth; else NULL. */
Node *graph_find_copy(const Graph *graph, const Node *source);

void graph_share_objects(Graph *copy, const Graph *graph);
void graph_release_objects(Graph *graph);
void node_copy_attributes(Node *to, const Node *from);

/* Takes the work over, whether it succeeds or not. */
cudaError_t exec_set_work(Exec *exec, const Node *source, Work work);

#endif
