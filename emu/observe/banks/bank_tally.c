#include "emu/observe/banks/bank_tally.h"
#include "base/util.h"
#include <stdlib.h>
#include <string.h>

static const char *file_name(const CuemuSite *site) { return site->file ? site->file->path : ""; }

static int compare_lines(const void *left, const void *right) {
  const LineTally *a = left, *b = right;
  int order = a->site->file == b->site->file ? 0 : strcmp(file_name(a->site), file_name(b->site));
  if (!order) order = three_way(a->site->line, b->site->line);
  if (!order) order = three_way(a->traffic, b->traffic);
  return order ? order : strcmp(a->variable, b->variable);
}

static bool is_worse(const WorstRequest *a, const WorstRequest *b) {
  int order = three_way(a->cost.conflicts, b->cost.conflicts);
  if (!order) order = three_way(b->block_rank, a->block_rank);
  return (order ? order : three_way(b->warp, a->warp)) > 0;
}

static bool is_line(const LineTally *line, const CuemuSite *site, Traffic traffic,
                    const char *variable) {
  return line->site->line == site->line && line->traffic == traffic &&
         (line->site->file == site->file || !strcmp(file_name(line->site), file_name(site))) &&
         (line->variable == variable || !strcmp(line->variable, variable));
}

static LineTally *line_for(Tally *tally, const CuemuSite *site, Traffic traffic,
                           const char *variable) {
  for (uint32_t i = 0; i < tally->lines.count; i++)
    if (is_line(&tally->lines.items[i], site, traffic, variable)) return &tally->lines.items[i];
  ARRAY_APPEND(&tally->lines, (LineTally){site, variable, .traffic = traffic});
  return &tally->lines.items[tally->lines.count - 1];
}

static void add_line(Tally *tally, const LineTally *line) {
  LineTally *own = line_for(tally, line->site, line->traffic, line->variable);
  counts_add(&own->counts, line->counts);
  if (is_worse(&line->worst, &own->worst)) own->worst = line->worst;
}

static void add_trial(Tally *tally, const PaddingTrial *trial) {
  for (PaddingTrial *own = tally->trials.items; own < tally->trials.items + tally->trials.count;
       own++) {
    if (own->array != trial->array) continue;
    own->conflicts += trial->conflicts;
    for (int i = 0; i < PADDINGS; i++) {
      own->padded_conflicts[i] += trial->padded_conflicts[i];
      own->unfit[i] |= trial->unfit[i] || own->element_size != trial->element_size;
    }
    return;
  }
  ARRAY_APPEND(&tally->trials, *trial);
}

static void try_paddings(Tally *tally, KnownCosts *known, const CuemuVariable *array,
                         uint64_t start, const WarpAccess *request, uint32_t conflicts) {
  bool is_flat = array->rank < 2;
  /* A flat array of bytes is often only storage for some other type. */
  uint32_t element =
      is_flat ? larger(array->element_size, request->written_width) : array->element_size;
  uint32_t row = is_flat ? BANKS * BANK_BYTES / element : array->extents[array->rank - 1];
  if (!row || !element) return;
  PaddingTrial trial = {array, row, element, .conflicts = conflicts};
  WarpAccess padded = *request;
  uint64_t rows[WARP_SIZE], row_bytes = (uint64_t)element * row;
  EACH_BIT(lane, request->lanes) rows[lane] = (request->addresses[lane] - start) / row_bytes;
  for (int i = 0; i < PADDINGS; i++) {
    uint64_t bits = request->width;
    EACH_BIT(lane, request->lanes) {
      padded.addresses[lane] = request->addresses[lane] + (rows[lane] * element << i);
      bits |= padded.addresses[lane];
    }
    /* Padding may keep the compiler from merging. The pieces then all clash alike. */
    padded.width = bits & -bits;
    trial.unfit[i] = padded.width < request->written_width;
    trial.padded_conflicts[i] = (uint64_t)known_cost(known, &padded, 1 + i)->shared.conflicts *
                                (request->width / padded.width);
  }
  add_trial(tally, &trial);
}

static uint32_t start_of(const Launch *launch, const CuemuVariable *array) {
  return array->kind == VARIABLE_SHARED ? array->offset : launch->kernel->dynamic_offset;
}

static const CuemuVariable *shared_array(const Launch *launch, const WarpAccess *request) {
  const CuemuVariable *variables = launch->module->variables, *found = NULL;
  VariableKind named = variables[request->variable].kind;
  if (named == VARIABLE_SHARED || named == VARIABLE_DYNAMIC_SHARED)
    return &variables[request->variable];
  for (const uint32_t *number = launch->kernel->shared_variables; *number; number++)
    if (start_of(launch, &variables[*number]) <= request->addresses[__builtin_ctz(request->lanes)])
      found = &variables[*number];
  return found;
}

static void keep_if_worst(LineTally *line, const Block *block, const WarpAccess *request,
                          SharedCost cost) {
  WorstRequest *worst = &line->worst;
  if (cost.conflicts < worst->cost.conflicts ||
      (cost.conflicts == worst->cost.conflicts && request->warp >= worst->warp))
    return;
  *worst = (WorstRequest){.cost = cost,
                          .block_rank = block->rank,
                          .block = dim_unrank(block->grid->launch.grid_dim, block->rank),
                          .warp = request->warp,
                          .lanes = request->lanes,
                          .width = request->width};
  EACH_BIT(lane, request->lanes) worst->offsets[lane] = request->addresses[lane];
}

static Tallied add_request(Tally *tally, LineTally *line, Counts counts) {
  counts_add(&line->counts, counts);
  return (Tallied){line - tally->lines.items, counts};
}

static Tallied count_shared(Tally *tally, KnownCosts *known, const Block *block,
                            const WarpAccess *request) {
  const Launch *launch = &block->grid->launch;
  const CuemuVariable *array = shared_array(launch, request);
  SharedCost cost = known_cost(known, request, 0)->shared;
  LineTally *line = line_for(tally, request->site, request->is_store ? SHARED_STORES : SHARED_LOADS,
                             array ? array->name : "");
  keep_if_worst(line, block, request, cost);
  if (array && block->rank == 0)
    try_paddings(tally, known, array, start_of(launch, array), request, cost.conflicts);
  return add_request(
      tally, line,
      (Counts){1, .wavefronts = cost.wavefronts, .conflicts = cost.conflicts, .bytes = cost.bytes});
}

static Tallied count_global(Tally *tally, KnownCosts *known, const Block *block,
                            const WarpAccess *request) {
  const CuemuVariable *variables = block->grid->launch.module->variables;
  LineTally *line = line_for(tally, request->site, request->is_store ? GLOBAL_STORES : GLOBAL_LOADS,
                             request->variable ? variables[request->variable].name : "");
  return add_request(
      tally, line,
      (Counts){1, .sectors = known_cost(known, request, 0)->sectors,
               .bytes = (uint64_t)request->width * __builtin_popcount(request->lanes)});
}

Tallied tally_request(Tally *tally, KnownCosts *known, const Block *block,
                      const WarpAccess *request) {
  return (request->is_shared ? count_shared : count_global)(tally, known, block, request);
}

void tally_merge(Tally *tally, const Tally *other) {
  for (uint32_t i = 0; i < other->lines.count; i++) add_line(tally, &other->lines.items[i]);
  for (uint32_t i = 0; i < other->trials.count; i++) add_trial(tally, &other->trials.items[i]);
  tally->approximate |= other->approximate;
}

void tally_scale(Tally *tally, uint64_t all, uint64_t counted) {
  for (LineTally *line = tally->lines.items; line < tally->lines.items + tally->lines.count;
       line++) {
    Counts *counts = &line->counts;
    uint64_t *fields[] = {&counts->requests, &counts->wavefronts, &counts->conflicts,
                          &counts->sectors, &counts->bytes};
    for (size_t i = 0; i < COUNT_OF(fields); i++)
      *fields[i] = ((__uint128_t)*fields[i] * all + counted / 2) / counted;
  }
}

static int compare_trials(const void *left, const void *right) {
  const PaddingTrial *a = left, *b = right;
  return three_way((uintptr_t)a->array, (uintptr_t)b->array);
}

void tally_sort(Tally *tally) {
  if (tally->lines.items)
    qsort(tally->lines.items, tally->lines.count, sizeof(LineTally), compare_lines);
  if (tally->trials.items)
    qsort(tally->trials.items, tally->trials.count, sizeof(PaddingTrial), compare_trials);
}

void tally_clear(Tally *tally) {
  free(tally->lines.items);
  free(tally->trials.items);
  *tally = (Tally){0};
}

Counts tally_total(const Tally *tally, Traffic traffic) {
  Counts sum = {0};
  for (uint32_t i = 0; i < tally->lines.count; i++)
    if (tally->lines.items[i].traffic == traffic) counts_add(&sum, tally->lines.items[i].counts);
  return sum;
}

uint32_t best_padding(const PaddingTrial *trial, uint64_t *conflicts_left) {
  uint32_t best = 0;
  *conflicts_left = trial->conflicts;
  for (int i = 0; i < PADDINGS; i++) {
    if (trial->unfit[i] || trial->padded_conflicts[i] >= *conflicts_left) continue;
    *conflicts_left = trial->padded_conflicts[i];
    best = 1U << i;
  }
  return best;
}
