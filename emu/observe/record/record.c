/* Recording the emulator's launches, for `cuemu record` and `cuemu compare`.
 *
 * Memory is recorded before and after each launch, once the device is idle. That wait orders
 * nothing, so the checks find what they would have found without it. */
#include "base/formats/report_format.h"
#include "base/os.h"
#include "base/util.h"
#include "emu/execute/tasks/observer.h"
#include "emu/execute/tasks/queue.h"
#include "emu/execute/tasks/run.h"
#include "emu/observe/record/record_parts.h"
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* How long the device may seem to wait for the host, before the host goes on. */
#define PATIENCE (2 * (uint64_t)SECOND)
#define GRACE (50 * (uint64_t)MILLISECOND) /* the same, while it has not been idle since */

enum { MOST_FINDINGS = 32, MOST_GRIDS = 256 };

/* What the compiler says of each file's types; see compiler/host/types.h. */
extern const char __start_cuemu_types[] __attribute__((weak));
extern const char __stop_cuemu_types[] __attribute__((weak));

static pthread_mutex_t turn = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP; /* held through a launch */
static int patches;
static pid_t owner;
static bool began_idle;

/* What the device's threads tell of the current launch. */
static struct {
  SpinLock lock;
  json_t *grids;
  uint64_t first_tick;
  bool printed, unchecked;
  PrintBuffer text;
  atomic_bool printed_pieces, read_clock;
  unsigned finding_count;
  const Finding *findings[MOST_FINDINGS];
} heard;

static bool runs_callback(void) {
  pthread_mutex_lock(&queues.lock);
  bool runs = queues.callbacks_running;
  pthread_mutex_unlock(&queues.lock);
  return runs;
}

/* False if the device is waiting for something that the host has yet to do. */
static bool await_idle(void) {
  static bool gave_up;
  Frontier all = {0};
  device_frontier(&all);
  uint64_t waited = gave_up ? PATIENCE - GRACE : 0, changes = queues.changes;
  for (uint64_t nap = MICROSECOND; (gave_up = !frontier_is_reached(&all)) && waited < PATIENCE;) {
    uint64_t stalls = queues.stalls;
    tasks_host_is_polling();
    nap = smaller(2 * nap, 10 * (uint64_t)MILLISECOND);
    nanosleep(&(struct timespec){0, (long)nap}, NULL);
    if (stalls != queues.stalls || runs_callback()) waited += nap;
    if (changes != queues.changes) waited = 0;
    changes = queues.changes;
  }
  frontier_clear(&all);
  return !gave_up;
}

static json_t *hexadecimal(const char *bytes, size_t size) {
  char *text = emu_alloc(2 * size + 1);
  for (size_t i = 0; i < size; i++) snprintf(text + 2 * i, 3, "%02x", (unsigned char)bytes[i]);
  json_t *json = json_string(text);
  free(text);
  return json;
}

static json_t *describe_grid(const Grid *grid) {
  const CuemuKernel *kernel = grid->launch.kernel;
  json_t *parameters = json_array();
  for (uint32_t i = 0; i < kernel->parameter_count; i++) {
    const CuemuParameter *parameter = &kernel->parameters[i];
    json_array_append_new(
        parameters, json_pack("{so so}", "name", json_text(parameter->name), "value",
                              hexadecimal(grid->parameters + parameter->offset, parameter->size)));
  }
  return json_pack("{so so so so sI so}", "kernel", json_text(kernel->name), "symbol",
                   json_text(kernel->symbol), "grid", record_dim(grid->launch.grid_dim), "block",
                   record_dim(grid->launch.block_dim), "shared",
                   (json_int_t)grid->launch.dynamic_shared, "parameters", parameters);
}

static void hear_launch(Grid *grid) {
  spin_lock(&heard.lock);
  if (heard.grids && json_array_size(heard.grids) < MOST_GRIDS)
    json_array_append_new(heard.grids, describe_grid(grid));
  heard.unchecked |= !grid->checked;
  spin_unlock(&heard.lock);
}

static void hear_end(Grid *grid) {
  spin_lock(&heard.lock);
  heard.first_tick = smaller(heard.first_tick, larger(grid->task.record.first_tick, 1));
  heard.printed |= grid->printed.pieces.count > 0;
  spin_unlock(&heard.lock);
}

static void hear_finding(const Finding *finding) {
  spin_lock(&heard.lock);
  bool known = false;
  for (unsigned i = 0; i < heard.finding_count; i++) known |= heard.findings[i] == finding;
  if (!known && heard.finding_count < MOST_FINDINGS)
    heard.findings[heard.finding_count++] = finding;
  spin_unlock(&heard.lock);
}

static void hear_print(const PrintBuffer *text) {
  if (!text->count) return;
  if (text->items[text->count - 1] != '\n') heard.printed_pieces = true;
  spin_lock(&heard.lock);
  print_append(&heard.text, text->items, text->count);
  spin_unlock(&heard.lock);
}

static void hear_clock(Block *block) {
  (void)block;
  heard.read_clock = true;
}

static void begin_launch(bool is_graph) {
  (void)is_graph;
  pthread_mutex_lock(&turn);
  began_idle = await_idle();
  if (began_idle) record_memory(0, NULL);
  spin_lock(&heard.lock);
  heard.grids = json_array();
  heard.first_tick = UINT64_MAX;
  heard.finding_count = 0;
  heard.printed = heard.unchecked = false;
  spin_unlock(&heard.lock);
  record_open("begin");
  record_close();
  record_flush();
}

static json_t *describe_findings(void) {
  json_t *list = json_array();
  spin_lock(&heard.lock);
  for (unsigned i = 0; i < heard.finding_count; i++) {
    const Finding *finding = heard.findings[i];
    if (finding->suppressed) continue;
    json_array_append_new(list, json_pack("{ss sb si}", "kind", kind_tag(finding->kind), "error",
                                          finding->severity == SEVERITY_ERROR, "line",
                                          place_site(finding->places)->line));
  }
  spin_unlock(&heard.lock);
  return list;
}

static void record_kernels(void) {
  spin_lock(&heard.lock);
  json_t *grids = heard.grids, *grid, *value;
  heard.grids = NULL;
  spin_unlock(&heard.lock);
  size_t i;
  const char *key;
  json_array_foreach(grids, i, grid) {
    record_open("kernel");
    json_object_foreach(grid, key, value) record_value(key, json_incref(value));
    record_close();
  }
  json_decref(grids);
}

static void record_printed(void) {
  spin_lock(&heard.lock);
  PrintBuffer printed = heard.text;
  heard.text = (PrintBuffer){0};
  spin_unlock(&heard.lock);
  for (size_t done = 0; done < printed.count; done += RECORD_CHUNK) {
    record_open("printed");
    record_close_with(printed.items + done, smaller(RECORD_CHUNK, printed.count - done));
  }
  free(printed.items);
}

static void end_launch(bool is_graph) {
  bool is_seen = began_idle && await_idle(), is_healthy = device_health() == DEVICE_HEALTHY;
  json_t *sites = json_array();
  if (is_seen && is_healthy)
    record_memory(heard.unchecked || heard.first_tick == UINT64_MAX ? 0 : heard.first_tick, sites);
  const char *order = record_atomics();
  record_kernels();
  record_printed();
  record_open("launch");
  record_text("state", !is_seen ? "waiting" : is_healthy ? "done" : "failed");
  record_text("order", order);
  record_value("sites", sites);
  record_value("findings", describe_findings());
  if (heard.printed) record_json("printed", "true");
  if (atomic_exchange(&heard.printed_pieces, false)) record_json("printed_pieces", "true");
  if (atomic_exchange(&heard.read_clock, false)) record_json("read_clock", "true");
  if (heard.unchecked) record_json("unchecked", "true");
  if (is_graph) record_json("graph", "true");
  record_close();
  record_flush();
  if (patches >= 0) record_take_patches(patches);
  pthread_mutex_unlock(&turn);
}

/* The run may be ending in the middle of a launch, whose thread only waits. */
static void record_report(json_t *report) {
  if (getpid() != owner) return;
  char *text = json_dumps(report, JSON_COMPACT);
  if (!text) return;
  record_open("report");
  record_close_with(text, strlen(text));
  record_flush();
  free(text);
}

/* Findings are about to replace the program's own status. */
static void record_status(int status, void *unused) {
  (void)unused;
  if (getpid() != owner) return;
  pthread_mutex_lock(&turn);
  record_open("status");
  record_number("exit", status & 0xff);
  record_close();
  record_flush();
  pthread_mutex_unlock(&turn);
}

static void record_types(void) {
  for (const char *at = __start_cuemu_types; at < __stop_cuemu_types; at += strlen(at) + 1) {
    if (!*at) continue;
    record_open("types");
    record_close_with(at, strlen(at));
  }
}

__attribute__((constructor(103))) static void start_recording(void) {
  static Observer observer = {.submitting = begin_launch,
                              .submitted = end_launch,
                              .launched = hear_launch,
                              .grid_ends = hear_end,
                              .applied = record_atomic,
                              .printed = hear_print,
                              .read_clock = hear_clock};
  static Listener listener = {.occurred = hear_finding, .reports = record_report};
  if (!record_stream_open()) return;
  patches = record_take_descriptor(PATCHES_FROM);
  owner = getpid();
  observer_add(&observer);
  listener_add(&listener);
  on_exit(record_status, NULL);
  record_open("device");
  record_text("side", "cpu");
  record_text("name", "cuemu CPU emulator");
  record_text("software", "cuemu " CUEMU_VERSION);
  if (emu_options.multiprocessors) record_number("multiprocessors", emu_options.multiprocessors);
  record_close();
  record_types();
  record_flush();
}
