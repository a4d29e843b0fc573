/* What cooperative groups ask about a launch, and the check of its barrier. */
#include "emu/execute/fibers/block.h"
#include "emu/report/finding.h"

unsigned long long __cuemu_cooperative_launch(void) {
  const Grid *grid = current_block->grid;
  return grid->launch.cooperative ? grid->number + 1 : 0;
}

unsigned __cuemu_next_grid_round(void) { return ++current_block->grid_rounds; }

static void report_different_calls(const Block *block, uint64_t first_block, uint32_t first_site) {
  Place here = place_of_caller("barrier");
  Place there = place_in_launch(&block->grid->task.record, first_block, 0, first_site, "barrier");
  Finding *finding = finding_open(KIND_BARRIER_DIVERGENCE, SEVERITY_WARNING, here, &there, NULL);
  if (!finding) return;
  finding->message = emu_format("blocks wait at different calls of grid.sync()");
  finding->places[0].label = emu_format("%s waits here", place_who(&here).text);
  finding->places[1].note = emu_format("%s waits here instead", place_who(&there).text);
  finding->help = "a GPU pairs each block's Nth call with the others' Nth, wherever they stand; "
                  "unless these two are meant to meet, let every block make the same calls, and "
                  "put only the work under 'if'";
  finding_close(finding);
}

/* No block can get to the next round before all have made this call for the current one. */
void __cuemu_note_grid_arrival(int waits) {
  Block *block = current_block;
  GridArrival *arrival = &block->grid->arrival;
  uint64_t round = block->grid_rounds;
  if (!waits) return;
  spin_lock(&arrival->lock);
  if (arrival->round != round) {
    arrival->round = round;
    arrival->block = block->rank;
    arrival->site = cuemu_now.site;
  }
  uint64_t first_block = arrival->block;
  uint32_t first_site = arrival->site;
  spin_unlock(&arrival->lock);
  const CuemuSite *own = block_site(block, cuemu_now.site), *other = block_site(block, first_site);
  if (own->file != other->file || own->line != other->line || own->column != other->column)
    report_different_calls(block, first_block, first_site);
}
