/* Launching a graph: each node becomes a task that waits for its dependencies and nothing else.
 *
 * Tasks in one queue are ordered, so a node may join a queue only if it depends on all of that
 * queue's work anyway. Independent branches thus get queues of their own, and the race checks see
 * them as unordered. */
#include "emu/execute/tasks/observer.h"
#include "emu/report/doubts.h"
#include "emu/report/limits.h"
#include "runtime/core/callback.h"
#include "runtime/core/capture.h"
#include "runtime/core/event.h"
#include "runtime/graph/graph.h"
#include <stdlib.h>

/* Each queue adds to the size of every Frontier. Branches beyond this number share queues, which
 * orders them: results stay right, but a race between two of them can be missed. */
enum { MAX_BRANCHES = 128 };

typedef struct {
  Stream *stream;
  ARRAY_OF(Frontier)
  tails;         /* how far this launch has got in the stream's queue, then in each side queue */
  size_t shared; /* counts the nodes that found no queue of their own */
} Branches;

static Queue *queue_of(Stream *stream, size_t branch) {
  if (!branch) return stream->queue;
  if (branch > stream->side_queues.count)
    ARRAY_APPEND(&stream->side_queues, queue_new((StreamLabel){STREAM_GRAPH_BRANCH, NULL}));
  return stream->side_queues.items[branch - 1];
}

static size_t choose_branch(Branches *branches, const Frontier *after) {
  for (size_t branch = 0; branch < branches->tails.count; branch++)
    if (frontier_covers(after, &branches->tails.items[branch])) return branch;
  if (branches->tails.count == MAX_BRANCHES) {
    doubt_note(DOUBT_FORGOTTEN_WORK);
    limit_reached(LIMIT_GRAPH_BRANCHES);
    return branches->shared++ % MAX_BRANCHES;
  }
  ARRAY_APPEND(&branches->tails, (Frontier){0});
  return branches->tails.count - 1;
}

static void submit_to(Queue *queue, const Work *work) {
  TaskRecord record = {.kind = work->type == cudaGraphNodeTypeHost ? TASK_CALLBACK : TASK_WORK,
                       .name = work->call.name,
                       .call_site = work->call.site};
  Task *task = NULL;
  switch (work->type) {
  case cudaGraphNodeTypeKernel:
    if (work->routine)
      task = work->routine->new_task(work->routine, record);
    else
      kernel_call_submit(&work->kernel, queue, work->call.site);
    break;
  case cudaGraphNodeTypeEventRecord: event_record(work->event, queue); break;
  case cudaGraphNodeTypeHost: task = callback_task(work->host, record); break;
  case cudaGraphNodeTypeMemAlloc: task = pooled_take(work->memory, record); break;
  case cudaGraphNodeTypeMemFree: task = pooled_give_back(work->memory, record); break;
  default: task = transfer_task(&work->transfer, record);
  }
  if (task) task_submit(queue, task);
}

/* Here and below, `reach` holds what the work has to wait for. On return it includes that work
 * too. */
static void submit(Branches *branches, const Work *work, Frontier *reach) {
  size_t branch = choose_branch(branches, reach);
  Queue *queue = queue_of(branches->stream, branch);
  queue_wait_for(queue, reach);
  submit_to(queue, work);
  queue_frontier(queue, reach);
  frontier_join(&branches->tails.items[branch], reach);
}

static void run_graph(Branches *branches, const Graph *graph, Frontier *reach);

/* The launching thread waits for the condition's value, and then submits the body that it selects.
 * The race checks do not count this wait as synchronisation. */
static void run_condition(Branches *branches, const Work *work, Frontier *reach) {
  for (;;) {
    frontier_await(reach);
    unsigned value = __atomic_load_n(work->condition.value, __ATOMIC_RELAXED);
    size_t body = work->condition.type == cudaGraphCondTypeSwitch ? value : !value;
    if (body >= work->graph_count || device_health() != DEVICE_HEALTHY) return;
    run_graph(branches, work->graphs[body], reach);
    if (work->condition.type != cudaGraphCondTypeWhile) return;
  }
}

/* A kernel can start early only if its last dependency is a kernel, which itself follows all its
 * others. `reach` is what it waits for, and `ends` is how far each node has got. */
static bool may_start_early(const Node *node, const Frontier *reach, const Frontier *ends) {
  const Node *last = node->after.count ? node->after.items[node->after.count - 1] : NULL;
  return last && work_has_kernel(&last->work) && !last->is_disabled &&
         frontier_covers(&ends[last->index], reach);
}

static void run_kernel(Branches *branches, const Node *node, Frontier *ends) {
  Work work = node->work;
  Frontier *reach = &ends[node->index];
  work.kernel.shape.starts_early =
      work.kernel.shape.starts_early && may_start_early(node, reach, ends);
  submit(branches, &work, reach);
}

static void run_node(Branches *branches, const Node *node, Frontier *ends) {
  const Work *work = &node->work;
  Frontier *reach = &ends[node->index];
  if (node->is_disabled) return;
  switch (work->type) {
  case cudaGraphNodeTypeEmpty: break;
  case cudaGraphNodeTypeKernel: run_kernel(branches, node, ends); break;
  case cudaGraphNodeTypeWaitEvent: event_frontier(work->event, reach); break;
  case cudaGraphNodeTypeGraph: run_graph(branches, work->graphs[0], reach); break;
  case cudaGraphNodeTypeConditional: run_condition(branches, work, reach); break;
  default: submit(branches, work, reach);
  }
}

static void run_graph(Branches *branches, const Graph *graph, Frontier *reach) {
  Frontier *ends = emu_alloc((graph->nodes.count + 1) * sizeof *ends);
  EACH_NODE(node, graph->order) {
    Frontier *end = &ends[node->index];
    frontier_join(end, reach);
    EACH_NODE(earlier, node->after) frontier_join(end, &ends[earlier->index]);
    run_node(branches, node, ends);
  }
  for (size_t i = 0; i < graph->nodes.count; i++) {
    frontier_join(reach, &ends[i]);
    frontier_clear(&ends[i]);
  }
  free(ends);
}

static void assign_defaults(Branches *branches, const Graph *graph, Frontier *reach) {
  for (const Condition *condition = graph->conditions; condition; condition = condition->next) {
    Work fill = work_of_transfer(
        (Transfer){condition->value->region->fast.base, .bytes = sizeof(unsigned),
                   .fill_size = sizeof(unsigned), .value = condition->default_value});
    if (condition->has_default) submit(branches, &fill, reach);
  }
  EACH_NODE(node, graph->nodes) {
    for (size_t i = 0; i < node->work.graph_count; i++)
      assign_defaults(branches, node->work.graphs[i], reach);
  }
}

static bool allocates(const Graph *graph, const Pooled *memory) {
  EACH_NODE(node, graph->nodes)
  if (node->work.type == cudaGraphNodeTypeMemAlloc && node->work.memory == memory) return true;
  return false;
}

static cudaError_t check_launchable(const Exec *exec, const Graph *graph) {
  EACH_NODE(node, graph->nodes) {
    const Work *work = &node->work;
    if (work->type == cudaGraphNodeTypeEventRecord || work->type == cudaGraphNodeTypeWaitEvent)
      TRY(handle_check(HANDLE_EVENT, work->event));
    REQUIRE(work->type != cudaGraphNodeTypeMemAlloc ||
                exec->flags & cudaGraphInstantiateFlagAutoFreeOnLaunch ||
                !pooled_is_taken(work->memory),
            cudaErrorInvalidValue, "what the graph's last launch allocated has not been freed");
    REQUIRE(work->type != cudaGraphNodeTypeMemFree || pooled_is_taken(work->memory) ||
                graph != exec->graph || allocates(graph, work->memory),
            cudaErrorInvalidValue, "the graph frees memory that is not allocated");
    for (size_t i = 0; i < work->graph_count; i++) TRY(check_launchable(exec, work->graphs[i]));
  }
  return cudaSuccess;
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t exec, cudaStream_t handle) {
  LAUNCH_BEGIN();
  HOLD(&graphs_lock);
  Branches branches = {0};
  TRY(handle_check(HANDLE_EXEC, exec));
  TRY(stream_find_for_work(handle, &branches.stream));
  if (branches.stream->capture) return capture_refuse(branches.stream);
  TRY(check_launchable(exec, exec->graph));
  if (before_launch) before_launch();
  NOTIFY(submitting, true);
  stream_frontier(branches.stream, &exec->latest);
  assign_defaults(&branches, exec->graph, &exec->latest);
  run_graph(&branches, exec->graph, &exec->latest);
  queue_wait_for(branches.stream->queue, &exec->latest);
  NOTIFY(submitted, true);
  ARRAY_EACH(tail, &branches.tails) frontier_clear(tail);
  ARRAY_CLEAR(&branches.tails);
  return cudaSuccess;
}
