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
  uint64_t id, source_id; /* `source_id` is the id of the node that this one was copied from */
  NodeList after;
  Work work;
  bool is_disabled;
  cudaLaunchAttributeValue *attributes; /* by id, once one is set */
};

typedef struct Condition {
  Pooled *value;
  bool has_default; /* if so, each launch resets the value to it */
  unsigned default_value;
  struct Condition *next;
} Condition;

struct CUgraph_st {
  NodeList nodes; /* in the order of creation */
  NodeList order; /* a topological order; only executable graphs have it */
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
/* Appends the nodes that are not in the list yet. */
void nodes_merge(NodeList *list, Node *const *nodes, size_t count);

Graph *graph_new(void);
Graph *graph_copy(const Graph *graph);
void graph_free(Graph *graph);
/* Refuses a graph with memory nodes or conditions. */
cudaError_t graph_check_copyable(const Graph *graph);
cudaError_t graph_check_members(const Graph *graph, Node *const *nodes, size_t count);
/* Takes the work over. */
Node *graph_add(Graph *graph, Node *const *after, size_t count, Work work);
/* Takes over `work`, which must be of the node's type. A kernel node keeps its attributes. */
void node_set_work(Node *node, Work work);
/* The node that was copied from `source`, in this graph or a nested one. NULL if there is none. */
Node *graph_find_copy(const Graph *graph, const Node *source);

void graph_share_objects(Graph *copy, const Graph *graph);
void graph_release_objects(Graph *graph);
void node_copy_attributes(Node *to, const Node *from);

/* Takes the work over, whether it succeeds or not. */
cudaError_t exec_set_work(Exec *exec, const Node *source, Work work);

#endif
