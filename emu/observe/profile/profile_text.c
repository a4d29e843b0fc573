/* What --profile prints: a row for each kernel and shape of launch, with the means of its launches.
 */
#include "emu/observe/profile/profile.h"
#include <math.h>
#include <string.h>

enum { LONGEST_NAME = 40 };

typedef struct {
  const Launch *launch;
  size_t launches;
  bool is_sampled;
  double global_bytes, loaded_bytes, shared_bytes, wavefronts, nanoseconds;
  double by_limit[LIMITS]; /* nanoseconds */
} Row;

typedef ARRAY_OF(Row) Rows;

static bool is_alike(const Launch *a, const Launch *b) {
  return a->kernel == b->kernel && !memcmp(&a->grid_dim, &b->grid_dim, sizeof(CuemuDim)) &&
         !memcmp(&a->block_dim, &b->block_dim, sizeof(CuemuDim));
}

static Row *row_for(Rows *rows, const Launch *launch) {
  ARRAY_EACH(row, rows) {
    if (is_alike(row->launch, launch)) return row;
  }
  ARRAY_APPEND(rows, (Row){.launch = launch});
  return &rows->items[rows->count - 1];
}

static void add_launch(Row *row, const LaunchTally *launch) {
  const double *counts = launch->profile->activity.counts;
  const Timing *timing = &launch->profile->warm;
  Counts loads = tally_total(&launch->tally, GLOBAL_LOADS);
  row->launches++;
  row->is_sampled |= is_sampled(launch);
  row->global_bytes +=
      SECTOR_BYTES * ((double)loads.sectors + counts[N_STORED_SECTORS] +
                      counts[N_GLOBAL_ATOMIC_SECTORS] + counts[N_GLOBAL_REDUCTION_SECTORS]);
  row->loaded_bytes += (double)loads.bytes;
  row->shared_bytes += counts[N_SHARED_LOAD_BYTES];
  row->wavefronts += (double)(tally_total(&launch->tally, SHARED_LOADS).wavefronts +
                              tally_total(&launch->tally, SHARED_STORES).wavefronts) +
                     counts[N_SHARED_ATOMIC_WAVEFRONTS];
  row->nanoseconds += timing->nanoseconds;
  row->by_limit[timing->limit] += timing->nanoseconds;
}

/* Without its return type and its parameters. Control characters must not reach the terminal. */
static char *name_of(const Row *row) {
  const char *name = row->launch->kernel->name;
  if (!strncmp(name, "void ", strlen("void "))) name += strlen("void ");
  size_t length = strlen(name);
  for (int depth = 0; length && (depth || name[length - 1] == ')');) {
    length--;
    depth += (name[length] == ')') - (name[length] == '(');
    if (!depth) break;
  }
  char *text = emu_format("%.*s%s%s", (int)smaller(length, LONGEST_NAME), name,
                          length > LONGEST_NAME ? "..." : "", row->is_sampled ? " *" : "");
  for (char *at = text; *at; at++)
    if ((unsigned char)*at < ' ' || *at == 0x7f) *at = '?';
  return text;
}

/* With three significant digits, in the largest of the units that leaves it at least 1. */
static void print_amount(FILE *out, int width, double amount, const char *const units[4]) {
  int unit = 0;
  for (; unit < 3 && amount >= 999.5; unit++) amount /= 1000;
  int decimals = !unit || amount >= 99.95 ? 0 : amount >= 9.995 ? 1 : 2;
  fprintf(out, "%*.*f%s", width - (int)strlen(units[unit]), decimals, amount, units[unit]);
}

static void print_row(FILE *out, int width, const Row *row) {
  double launches = (double)row->launches;
  char *name = name_of(row);
  fprintf(out, "%-*s %8zu %9llu x %-4llu", width, name, row->launches,
          (unsigned long long)dim_volume(row->launch->grid_dim),
          (unsigned long long)dim_volume(row->launch->block_dim));
  free(name);
  print_amount(out, 15, row->global_bytes / launches,
               (const char *const[]){" B", " kB", " MB", " GB"});
  if (row->shared_bytes && row->loaded_bytes)
    fprintf(out, " %6.1f", row->shared_bytes / row->loaded_bytes);
  else
    fprintf(out, " %6s", "-");
  fprintf(out, " %11.0f", row->wavefronts / launches);
  print_amount(out, 15, row->nanoseconds / launches,
               (const char *const[]){" ns", " us", " ms", " s"});
  Limit limit = 0;
  for (Limit other = 0; other < LIMITS; other++)
    if (row->by_limit[other] > row->by_limit[limit]) limit = other;
  fprintf(out, "  %s\n", limit_text(limit));
}

static void print_table(FILE *out, const Rows *rows) {
  size_t width = strlen("kernel");
  bool is_sampled = false;
  ARRAY_EACH(row, rows) {
    char *name = name_of(row);
    width = larger(width, strlen(name));
    is_sampled |= row->is_sampled;
    free(name);
  }
  fprintf(out,
          "cuemu: kernels side by side, per launch; times and limits are modelled for an H100\n"
          "%-*s launches blocks x threads global traffic  reuse  wavefronts  modelled time  "
          "limited by\n",
          (int)width, "kernel");
  ARRAY_EACH(row, rows) print_row(out, (int)width, row);
  fputs("reuse: bytes read from shared memory for each byte loaded from global memory\n", out);
  if (is_sampled) fputs("*: scaled up from a sample of its blocks or of its loops' rounds\n", out);
}

void profiles_print(const LaunchTally *launches, size_t count, FILE *out) {
  Rows rows = {0};
  size_t missing = 0;
  for (const LaunchTally *launch = launches; launch < launches + count; launch++) {
    if (launch->profile) add_launch(row_for(&rows, &launch->launch), launch);
    missing += !launch->profile;
  }
  if (rows.count) print_table(out, &rows);
  if (missing)
    fprintf(out,
            "cuemu: note: --profile leaves out %zu launch%s that did not finish or could not be "
            "counted\n",
            missing, missing == 1 ? "" : "es");
  if (!count)
    fputs("cuemu: --profile has nothing to show, since no checked kernel was launched\n", out);
  ARRAY_CLEAR(&rows);
}
