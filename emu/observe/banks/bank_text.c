/* What --banks prints: for each kernel its lines, its worst request, paddings, and its launches. */
#include "base/util.h"
#include "emu/observe/banks/bank_tally.h"
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { SHOWN_LAUNCHES = 32, SHOWN_BANKS = 8 };

/* Control characters in a user's names must not reach the terminal. Frees `text`. */
static void print_name(FILE *out, int width, char *text) {
  for (char *at = text; *at; at++)
    if ((unsigned char)*at < ' ' || *at == 0x7f) *at = '?';
  fprintf(out, "%-*s", width, text);
  free(text);
}

static char *location_of(const LineTally *line) {
  if (!line->site->file) return emu_format("(unknown)");
  const char *name = line->site->file->name, *slash = strrchr(name, '/');
  return emu_format("%s:%u", slash ? slash + 1 : name, line->site->line);
}

static char *label_of(const LineTally *line) {
  char *location = location_of(line);
  bool loads = line->traffic == SHARED_LOADS || line->traffic == GLOBAL_LOADS;
  char *label = emu_format("  %s  %-5s %s", location, loads ? "load" : "store", line->variable);
  free(location);
  return label;
}

static int label_width(const Tally *tally) {
  size_t width = strlen("global memory");
  for (uint32_t i = 0; i < tally->lines.count; i++) {
    char *label = label_of(&tally->lines.items[i]);
    width = larger(width, strlen(label));
    free(label);
  }
  return (int)width;
}

static void print_counts(FILE *out, const LineTally *line) {
  const Counts *counts = &line->counts;
  if (!is_shared_traffic(line->traffic)) {
    fprintf(out, " %11" PRIu64 " %11" PRIu64 " %11.1f\n", counts->requests, counts->sectors,
            (double)counts->sectors / (double)counts->requests);
    return;
  }
  fprintf(out, " %11" PRIu64 " %11" PRIu64 " %11" PRIu64, counts->requests, counts->wavefronts,
          counts->conflicts);
  if (counts->conflicts) fprintf(out, "  up to %u-way", line->worst.cost.ways);
  fputc('\n', out);
}

static void print_table(FILE *out, const Tally *tally, bool shared) {
  int width = label_width(tally);
  bool has_heading = false;
  for (const LineTally *line = tally->lines.items; line < tally->lines.items + tally->lines.count;
       line++) {
    if (is_shared_traffic(line->traffic) != shared) continue;
    if (!has_heading)
      fprintf(out, "%-*s %11s %11s %11s\n", width, shared ? "shared memory" : "global memory",
              "requests", shared ? "wavefronts" : "sectors", shared ? "conflicts" : "per request");
    has_heading = true;
    print_name(out, width, label_of(line));
    print_counts(out, line);
  }
}

/* Lanes that share a word, and so a wavefront, are joined by '+'. */
static void print_lanes(FILE *out, const WorstRequest *worst, uint32_t lanes) {
  while (lanes) {
    uint32_t word = worst->offsets[__builtin_ctz(lanes)] / BANK_BYTES;
    char separator = ' ';
    EACH_BIT(lane, lanes) {
      if (worst->offsets[lane] / BANK_BYTES != word) continue;
      fprintf(out, "%c%u", separator, lane);
      separator = '+';
      lanes &= ~(1U << lane);
    }
  }
  fputc('\n', out);
}

static void print_banks(FILE *out, const WorstRequest *worst) {
  uint32_t users[BANKS] = {0}, used = 0, span = larger(1, worst->width / BANK_BYTES);
  EACH_BIT(lane, worst->cost.worst_lanes & worst->cost.clashing)
  users[worst->offsets[lane] / BANK_BYTES % BANKS] |= 1U << lane;
  for (uint32_t bank = 0; bank < BANKS; bank++) {
    if (!users[bank] || used++ >= SHOWN_BANKS) continue;
    if (span > 1)
      fprintf(out, "  banks %2u-%-2u <- lanes", bank, bank + span - 1);
    else
      fprintf(out, "  bank %2u <- lanes", bank);
    print_lanes(out, worst, users[bank]);
  }
  if (used > SHOWN_BANKS) fprintf(out, "  and %u more like these\n", used - SHOWN_BANKS);
}

static void print_worst(FILE *out, const Tally *tally) {
  const LineTally *chosen = NULL;
  for (const LineTally *line = tally->lines.items; line < tally->lines.items + tally->lines.count;
       line++)
    if (line->counts.conflicts > (chosen ? chosen->counts.conflicts : 0)) chosen = line;
  if (!chosen) return;
  const WorstRequest *worst = &chosen->worst;
  print_name(out, 0, location_of(chosen));
  fprintf(out,
          " has the most conflicts; this %u-byte %s by warp %u of block (%u,%u,%u) takes %u "
          "wavefronts:\n",
          worst->width, chosen->traffic == SHARED_LOADS ? "load" : "store", worst->warp,
          worst->block.x, worst->block.y, worst->block.z, worst->cost.wavefronts);
  print_banks(out, worst);
}

static void print_padding(FILE *out, const PaddingTrial *trial) {
  const CuemuVariable *array = trial->array;
  uint64_t left;
  uint32_t padding = best_padding(trial, &left);
  if (!padding) return;
  if (array->rank < 2) {
    fprintf(out, "help: enlarge '%s' and index it with i + i / %u", array->name, trial->row);
    if (padding > 1) fprintf(out, " * %u", padding);
  } else {
    fprintf(out, "help: pad each row, as in %s", array->name);
    for (uint32_t level = 0; level + 1 < array->rank; level++)
      fprintf(out, "[%u]", array->extents[level]);
    fprintf(out, "[%u + %u]", trial->row, padding);
  }
  fprintf(out, "; its conflicts in block (0,0,0) would fall from %" PRIu64 " to %" PRIu64 "\n",
          trial->conflicts, left);
}

static void print_launch(FILE *out, const LaunchTally *launch) {
  if (!launch->is_finished) {
    fprintf(out, "launch %" PRIu64 ": did not finish, so it has no counts\n", launch->number);
    return;
  }
  Counts loads = tally_total(&launch->tally, SHARED_LOADS),
         stores = tally_total(&launch->tally, SHARED_STORES);
  fprintf(out,
          "launch %" PRIu64 ": %" PRIu64 " shared requests, %" PRIu64 " wavefronts, %" PRIu64
          " conflicts; %" PRIu64 " global sectors",
          launch->number, loads.requests + stores.requests, loads.wavefronts + stores.wavefronts,
          loads.conflicts + stores.conflicts,
          tally_total(&launch->tally, GLOBAL_LOADS).sectors +
              tally_total(&launch->tally, GLOBAL_STORES).sectors);
  if (is_sampled(launch))
    fprintf(out, " (estimated from %" PRIu64 " of %" PRIu64 " blocks)", launch->counted_blocks,
            launch_blocks(launch));
  fputc('\n', out);
}

static void print_kernel(FILE *out, const LaunchTally *first, const LaunchTally *end) {
  const CuemuKernel *kernel = first->launch.kernel;
  Tally sum = {0};
  size_t count = 0, sampled = 0, unfinished = 0;
  print_name(out, 0, emu_format("cuemu: memory requests of %s", kernel->name));
  fputc('\n', out);
  for (const LaunchTally *launch = first; launch < end; launch++) {
    if (launch->launch.kernel != kernel) continue;
    tally_merge(&sum, &launch->tally);
    sampled += is_sampled(launch);
    unfinished += !launch->is_finished;
    if (count++ < SHOWN_LAUNCHES) print_launch(out, launch);
  }
  if (count > SHOWN_LAUNCHES)
    fprintf(out, "and %zu more launches, which --json lists\n", count - SHOWN_LAUNCHES);
  if (sampled)
    fputs("note: the tables are estimates, scaled up from the blocks that were counted\n", out);
  if (unfinished && unfinished < count)
    fprintf(out, "note: the tables leave out %zu unfinished launch%s\n", unfinished,
            unfinished == 1 ? "" : "es");
  tally_sort(&sum);
  print_table(out, &sum, true);
  print_table(out, &sum, false);
  print_worst(out, &sum);
  for (uint32_t i = 0; i < sum.trials.count; i++) print_padding(out, &sum.trials.items[i]);
  if (sum.approximate)
    fputs("note: some lanes ran too far ahead to be grouped, so these counts are off; "
          "--schedule=lockstep avoids that\n",
          out);
  fputc('\n', out);
  tally_clear(&sum);
}

void launch_tallies_print(const LaunchTally *launches, size_t count, FILE *out) {
  for (size_t i = 0; i < count; i++) {
    size_t earlier = 0;
    while (launches[earlier].launch.kernel != launches[i].launch.kernel) earlier++;
    if (earlier == i) print_kernel(out, &launches[i], launches + count);
  }
  fputs(count ? "cuemu: these are counts; time taken on a CPU predicts nothing about a GPU's\n"
              : "cuemu: --banks has nothing to count, since no checked kernel was launched\n",
        out);
}
