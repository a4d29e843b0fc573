/* The program's own objects, which live as long as the program or some graph refers to them. */
#include "runtime/core/callback.h"
#include "runtime/graph/graph.h"
#include <limits.h>
#include <stdlib.h>

typedef struct CUuserObject_st {
  cudaHostNodeParams destructor;
  uint64_t references; /* of the program and of all graphs */
  uint64_t of_program;
} UserObject;

typedef struct Ownership {
  UserObject *object;
  uint64_t references;
  struct Ownership *next;
} Ownership;

/* The destructor follows all work so far, since a launch of a graph may still use the object. */
static void release(UserObject *object, uint64_t count) {
  static Queue *destructors;
  if ((object->references -= count)) return;
  if (!destructors) destructors = queue_new((StreamLabel){0});
  Task *task = callback_task(object->destructor, api_task_record(TASK_CALLBACK));
  device_frontier(&task->after);
  task_submit(destructors, task);
  handle_forget(HANDLE_USER_OBJECT, object);
  free(object);
}

/* The link to the graph's references to the object, or to nothing. */
static Ownership **link_to(Graph *graph, const UserObject *object) {
  Ownership **link = &graph->owned;
  while (*link && (*link)->object != object) link = &(*link)->next;
  return link;
}

static void give(Graph *graph, UserObject *object, uint64_t count) {
  Ownership **link = link_to(graph, object);
  if (!*link) (*link = emu_alloc(sizeof **link))->object = object;
  (*link)->references += count;
}

static void take_away(Ownership **link, uint64_t count) {
  Ownership *ownership = *link;
  release(ownership->object, count);
  if ((ownership->references -= count)) return;
  *link = ownership->next;
  free(ownership);
}

void graph_share_objects(Graph *copy, const Graph *graph) {
  for (const Ownership *ownership = graph->owned; ownership; ownership = ownership->next) {
    ownership->object->references += ownership->references;
    give(copy, ownership->object, ownership->references);
  }
}

void graph_release_objects(Graph *graph) {
  while (graph->owned) take_away(&graph->owned, graph->owned->references);
}

static cudaError_t check_count(unsigned count, uint64_t most) {
  REQUIRE(count && count <= most, cudaErrorInvalidValue, "the count is %u, and must be 1 to %llu",
          count, (unsigned long long)most);
  return cudaSuccess;
}

cudaError_t cudaUserObjectCreate(cudaUserObject_t *object, void *data, cudaHostFn_t destroy,
                                 unsigned references, unsigned flags) {
  API_BEGIN();
  REQUIRE_POINTER(object);
  REQUIRE_POINTER(destroy);
  REQUIRE(flags == cudaUserObjectNoDestructorSync, cudaErrorInvalidValue,
          "the flags must be cudaUserObjectNoDestructorSync");
  TRY(check_count(references, INT_MAX));
  *object = handle_new(HANDLE_USER_OBJECT, sizeof **object);
  **object = (UserObject){{destroy, data}, references, references};
  return cudaSuccess;
}

cudaError_t cudaUserObjectRetain(cudaUserObject_t object, unsigned count) {
  GRAPH_BEGIN();
  TRY(handle_check(HANDLE_USER_OBJECT, object));
  TRY(check_count(count, INT_MAX));
  object->references += count;
  object->of_program += count;
  return cudaSuccess;
}

cudaError_t cudaUserObjectRelease(cudaUserObject_t object, unsigned count) {
  GRAPH_BEGIN();
  TRY(handle_check(HANDLE_USER_OBJECT, object));
  TRY(check_count(count, object->of_program));
  object->of_program -= count;
  release(object, count);
  return cudaSuccess;
}

cudaError_t cudaGraphRetainUserObject(cudaGraph_t graph, cudaUserObject_t object, unsigned count,
                                      unsigned flags) {
  GRAPH_BEGIN();
  REQUIRE_FLAGS(flags, cudaGraphUserObjectMove);
  TRY(handle_check(HANDLE_GRAPH, graph));
  TRY(handle_check(HANDLE_USER_OBJECT, object));
  TRY(check_count(count, flags ? object->of_program : INT_MAX));
  if (flags)
    object->of_program -= count;
  else
    object->references += count;
  give(graph, object, count);
  return cudaSuccess;
}

cudaError_t cudaGraphReleaseUserObject(cudaGraph_t graph, cudaUserObject_t object, unsigned count) {
  GRAPH_BEGIN();
  TRY(handle_check(HANDLE_GRAPH, graph));
  Ownership **link = link_to(graph, object);
  REQUIRE(*link, cudaErrorInvalidValue, "the graph does not refer to the object");
  TRY(check_count(count, (*link)->references));
  take_away(link, count);
  return cudaSuccess;
}
