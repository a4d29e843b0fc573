/* One entry of the report's "launches". */
#include "base/formats/report_format.h"
#include "base/util.h"
#include "emu/observe/banks/bank_tally.h"

static const char *const traffic_keys[] = {"shared_loads", "shared_stores", "global_loads",
                                           "global_stores"};

static json_t *dim_json(CuemuDim dim) { return json_pack("[iii]", dim.x, dim.y, dim.z); }

static json_t *counts_json(Counts counts, Traffic traffic) {
  if (is_shared_traffic(traffic))
    return json_pack("{sI sI sI}", "requests", (json_int_t)counts.requests, "wavefronts",
                     (json_int_t)counts.wavefronts, "conflicts", (json_int_t)counts.conflicts);
  return json_pack("{sI sI sI}", "requests", (json_int_t)counts.requests, "sectors",
                   (json_int_t)counts.sectors, "bytes", (json_int_t)counts.bytes);
}

static json_t *worst_json(const WorstRequest *worst) {
  json_t *banks = json_array();
  for (uint32_t lane = 0; lane < WARP_SIZE; lane++)
    json_array_append_new(banks, worst->lanes >> lane & 1
                                     ? json_integer(worst->offsets[lane] / BANK_BYTES % BANKS)
                                     : json_null());
  return json_pack("{so si si si so}", "block", dim_json(worst->block), "warp", worst->warp,
                   "width", worst->width, "wavefronts", worst->cost.wavefronts, "banks", banks);
}

static json_t *line_json(const LineTally *line) {
  json_t *json = json_pack(
      "{so si so ss}", "file", json_text(line->site->file ? line->site->file->name : NULL), "line",
      line->site->line, "variable", json_text(*line->variable ? line->variable : NULL), "kind",
      traffic_keys[line->traffic]);
  json_object_update_new(json, counts_json(line->counts, line->traffic));
  if (line->counts.conflicts) json_object_set_new(json, "worst", worst_json(&line->worst));
  return json;
}

static json_t *paddings_json(const Tally *tally) {
  json_t *paddings = json_array();
  for (uint32_t i = 0; i < tally->trials.count; i++) {
    const PaddingTrial *trial = &tally->trials.items[i];
    uint64_t left;
    uint32_t padding = best_padding(trial, &left);
    if (!padding) continue;
    json_array_append_new(
        paddings, json_pack("{so si si sI sI}", "variable", json_text(trial->array->name), "row",
                            trial->row, "add", padding, "conflicts", (json_int_t)trial->conflicts,
                            "conflicts_left", (json_int_t)left));
  }
  return paddings;
}

json_t *launch_tally_json(const LaunchTally *launch) {
  const Tally *tally = &launch->tally;
  json_t *json =
      json_pack("{sI so so so sb}", "launch", (json_int_t)launch->number, "kernel",
                json_text(launch->launch.kernel->name), "grid", dim_json(launch->launch.grid_dim),
                "block", dim_json(launch->launch.block_dim), "approximate", tally->approximate);
  json_object_update_new(json, json_pack("{sb sb sI}", "finished", launch->is_finished, "scaled",
                                         is_sampled(launch), "counted_blocks",
                                         (json_int_t)launch->counted_blocks));
  for (Traffic traffic = 0; traffic < TRAFFIC_KINDS; traffic++)
    json_object_set_new(json, traffic_keys[traffic],
                        launch->is_finished ? counts_json(tally_total(tally, traffic), traffic)
                                            : json_null());
  json_t *lines = json_array();
  for (uint32_t i = 0; i < tally->lines.count; i++)
    json_array_append_new(lines, line_json(&tally->lines.items[i]));
  json_object_set_new(json, "lines", lines);
  json_object_set_new(json, "padding", paddings_json(tally));
  return json;
}
