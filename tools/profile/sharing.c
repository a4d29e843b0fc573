#include "tools/profile/sharing.h"
#include "tools/profile/trace.h"
#include <math.h>
#include <string.h>

/* On an H100, four processes that each launched a kernel and waited for it needed 0.51 to 0.54 ms
 * more for a round than one process with all their work, for rounds of 0.03 to 6 ms. */
#define CONTEXT_SWITCH_NS 135e3
/* Kernels with a shorter gap between them have not waited for the host, and keep the GPU. */
#define HOST_ROUND_TRIP_NS 5e3

typedef struct {
  double start, end; /* with a GPU to itself */
  double demand;     /* the time for which it would need the whole GPU */
  double shared_start, shared_end;
} Burst;

typedef struct {
  const json_t *timeline;
  GArray *bursts;
  guint next;         /* the burst that runs or waits */
  double first_delay; /* NAN while it waits for processes that had ended before it began */
  double left;        /* of the running burst, in its own time; NAN if none runs */
} Client;

#define EACH_CLIENT(client, clients)                                                               \
  for (Client *client = (Client *)(clients)->data;                                                 \
       client < (Client *)(clients)->data + (clients)->len; client++)

char *sharing_mps_marker(void) {
  const char *folder = g_getenv("CUDA_MPS_PIPE_DIRECTORY");
  return g_build_filename(folder && *folder ? folder : g_get_user_runtime_dir(), "cuemu-mps", NULL);
}

static Burst *burst_at(const Client *client, guint index) {
  return &g_array_index(client->bursts, Burst, index);
}

static bool belongs_to(const json_t *event, const Client *client) {
  return report_number(event, "process") == report_number(client->timeline, "process");
}

static void find_bursts(Client *client, const GPtrArray *events) {
  for (guint i = 0; i < events->len; i++) {
    const json_t *event = events->pdata[i];
    if (!event_is(event, "kernel") || !belongs_to(event, client)) continue;
    double start = figure(event, "start_ns"), time = figure(event, "time_ns");
    guint count = client->bursts->len;
    if (!count || start >= burst_at(client, count - 1)->end + HOST_ROUND_TRIP_NS)
      g_array_append_vals(client->bursts, &(Burst){.start = start}, 1);
    Burst *burst = burst_at(client, client->bursts->len - 1);
    burst->end = fmax(burst->end, start + time);
    burst->demand += time * figure(event, "share_of_gpu");
  }
}

static bool precedes(const Client *first, const Client *second) {
  return figure(first->timeline, "ended_at") < figure(second->timeline, "began_at");
}

/* ---- One GPU ---- */

static bool is_done(const Client *client) { return client->next == client->bursts->len; }
static bool is_running(const Client *client) { return !isnan(client->left); }

/* How much later than on a GPU of its own the process is, after that many bursts. */
static double delay_after(const Client *client, guint bursts) {
  if (!bursts) return client->first_delay;
  return burst_at(client, bursts - 1)->shared_end - burst_at(client, bursts - 1)->end;
}

static double ready_at(const Client *client) {
  if (is_done(client) || is_running(client) || isnan(client->first_delay)) return INFINITY;
  return burst_at(client, client->next)->start + delay_after(client, client->next);
}

/* Lets in the processes whose predecessors are through. Returns the one that is ready first. */
static Client *first_in_line(GArray *clients, double now) {
  Client *first = &g_array_index(clients, Client, 0);
  EACH_CLIENT(client, clients) {
    bool may_begin = isnan(client->first_delay);
    EACH_CLIENT(other, clients)
    may_begin = may_begin && (is_done(other) || !precedes(other, client));
    if (may_begin) client->first_delay = now;
    if (ready_at(client) < ready_at(first)) first = client;
  }
  return first;
}

static void start_burst(Client *client, double now) {
  Burst *burst = burst_at(client, client->next);
  burst->shared_start = now;
  client->left = burst->end - burst->start;
}

/* Runs what has started, until a burst ends or `limit` comes. Returns the time then. */
static double run_until(GArray *clients, double now, double limit) {
  double demand = 0, least = INFINITY;
  EACH_CLIENT(client, clients) {
    if (!is_running(client)) continue;
    const Burst *burst = burst_at(client, client->next);
    demand += fmin(1, burst->demand / (burst->end - burst->start));
    least = fmin(least, client->left);
  }
  double slowness = fmax(1, demand);
  bool ends_one = now + least * slowness <= limit;
  double done = ends_one ? least : (limit - now) / slowness;
  now = ends_one ? now + least * slowness : limit;
  EACH_CLIENT(client, clients) {
    if (!is_running(client) || (client->left -= done) > 0) continue;
    burst_at(client, client->next++)->shared_end = now;
    client->left = NAN;
  }
  return now;
}

/* Under MPS, kernels run together, and all slow down alike once they need more than the GPU has. */
static void run_together(GArray *clients) {
  for (double now = 0; isfinite(now);) {
    Client *first = first_in_line(clients, now);
    if (ready_at(first) <= now)
      start_burst(first, now);
    else
      now = run_until(clients, now, ready_at(first));
  }
}

static void run_in_turn(GArray *clients) {
  double now = 0;
  for (Client *last = NULL, *first; isfinite(ready_at(first = first_in_line(clients, now)));
       last = first) {
    now = fmax(now, ready_at(first)) + (last && last != first ? CONTEXT_SWITCH_NS : 0);
    start_burst(first, now);
    now = run_until(clients, now, INFINITY);
  }
}

/* ---- The events ---- */

static guint bursts_before(const Client *client, double time) {
  guint low = 0;
  for (guint high = client->bursts->len; low < high;) {
    guint middle = (low + high) / 2;
    if (burst_at(client, middle)->end < time)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

/* The host meets a burst's delay at its end, which is within the call that waits for it. */
static double shared_time(const Client *client, double time, bool is_in_kernel) {
  guint before = bursts_before(client, time);
  if (!is_in_kernel) return time + delay_after(client, before);
  const Burst *burst = burst_at(client, before);
  return burst->shared_start + (time - burst->start) / (burst->end - burst->start) *
                                   (burst->shared_end - burst->shared_start);
}

static void move_event(const Client *client, json_t *event) {
  bool is_kernel = event_is(event, "kernel");
  double start = figure(event, "start_ns"), end = start + figure(event, "time_ns");
  double moved = shared_time(client, start, is_kernel);
  json_object_set_new(event, "start_ns", json_real(round(moved)));
  if (event_is(event, "kernel|api|range"))
    json_object_set_new(event, "time_ns",
                        json_real(round(shared_time(client, end, is_kernel) - moved)));
}

static json_t *summary_of(GArray *clients, bool has_mps) {
  double own = 0, shared = 0, count = 0;
  EACH_CLIENT(client, clients) {
    for (guint i = 0; i < client->bursts->len; i++, count++) {
      const Burst *burst = burst_at(client, i);
      own += burst->end - burst->start;
      shared += burst->shared_end - burst->start - delay_after(client, i);
    }
  }
  return json_pack("{si sb sf sf}", "processes", (int)clients->len, "mps", has_mps, "own_ns",
                   own / count, "shared_ns", shared / count);
}

static void share(json_t *report, GArray *clients, GPtrArray *events) {
  g_autofree char *marker = sharing_mps_marker();
  bool has_mps = g_file_test(marker, G_FILE_TEST_EXISTS);
  (has_mps ? run_together : run_in_turn)(clients);
  EACH_CLIENT(client, clients) {
    for (guint i = 0; i < events->len; i++)
      if (belongs_to(events->pdata[i], client)) move_event(client, events->pdata[i]);
  }
  json_object_set_new(report, "sharing", summary_of(clients, has_mps));
}

static void clear_client(void *client) { g_array_unref(((Client *)client)->bursts); }

void sharing_apply(json_t *report, GPtrArray *events) {
  g_autoptr(GArray) clients = g_array_new(false, false, sizeof(Client));
  g_array_set_clear_func(clients, clear_client);
  bool has_one_gpu = true, overlaps = false;
  EACH_JSON(timeline, json_object_get(report, "timelines")) {
    Client client = {timeline, g_array_new(false, false, sizeof(Burst)), 0, NAN, NAN};
    find_bursts(&client, events);
    has_one_gpu &= report_number(timeline, "devices") == 1;
    if (client.bursts->len)
      g_array_append_val(clients, client);
    else
      clear_client(&client);
  }
  if (clients->len < 2) return;
  EACH_CLIENT(client, clients) {
    EACH_CLIENT(other, clients)
    overlaps |= other != client && !precedes(client, other) && !precedes(other, client);
  }
  if (overlaps && has_one_gpu) share(report, clients, events);
}

void sharing_label(const json_t *report, const char *prefix) {
  const json_t *sharing = json_object_get(report, "sharing");
  size_t processes = json_array_size(json_object_get(report, "timelines"));
  if (!sharing) {
    if (processes > 1)
      fprintf(stderr, "%s Each of the %zu processes is modelled with a GPU to itself.\n", prefix,
              processes);
    return;
  }
  fprintf(
      stderr, "%s %lld processes share the modelled GPU %s\n", prefix,
      report_number(sharing, "processes"),
      json_is_true(json_object_get(sharing, "mps"))
          ? "with MPS, so their kernels run together. MPS's limits and overhead are not modelled."
          : "without MPS, so they take turns. Time slices within a kernel are not modelled.");
  fprintf(stderr,
          "%s A process waited %.3f ms on average for work that takes %.3f ms on a GPU of its "
          "own.\n",
          prefix, figure(sharing, "shared_ns") / 1e6, figure(sharing, "own_ns") / 1e6);
}
