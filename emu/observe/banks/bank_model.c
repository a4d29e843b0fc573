#include "emu/observe/banks/bank_model.h"
#include "base/util.h"

static bool partners_agree(const WarpAccess *request, uint32_t distance) {
  EACH_BIT(lane, request->lanes) {
    uint32_t partner = lane ^ distance;
    if (request->lanes >> partner & 1 && request->addresses[lane] != request->addresses[partner])
      return false;
  }
  return true;
}

/* As many as could fill the banks once; twice that for loads whose lanes come in equal pairs. */
static uint32_t lanes_served_together(const WarpAccess *request) {
  if (request->width <= BANK_BYTES) return WARP_SIZE;
  bool paired = !request->is_store && (partners_agree(request, 1) || partners_agree(request, 2));
  return BANKS * BANK_BYTES / request->width << paired;
}

/* Wide accesses are aligned, so their first words clash exactly when their other words do. */
static void add_group(SharedCost *cost, const WarpAccess *request, uint32_t lanes) {
  uint32_t counts[BANKS] = {0}, users[BANKS] = {0}, ways = 0;
  EACH_BIT(lane, lanes) {
    uint64_t word = request->addresses[lane] / BANK_BYTES;
    bool is_new = true;
    EACH_BIT(other, users[word % BANKS]) is_new &= request->addresses[other] / BANK_BYTES != word;
    users[word % BANKS] |= 1U << lane;
    cost->bytes += is_new * larger(BANK_BYTES, request->width);
    ways = larger(ways, counts[word % BANKS] += is_new);
  }
  for (uint32_t bank = 0; ways > 1 && bank < BANKS; bank++)
    if (counts[bank] > 1) cost->clashing |= users[bank];
  cost->wavefronts += ways;
  cost->conflicts += ways - 1;
  if (ways <= cost->ways) return;
  cost->ways = ways;
  cost->worst_lanes = lanes;
}

SharedCost shared_cost(const WarpAccess *request) {
  SharedCost cost = {0};
  uint32_t together = lanes_served_together(request);
  for (uint32_t first = 0; first < WARP_SIZE; first += together) {
    uint32_t lanes = request->lanes & UINT32_MAX >> (WARP_SIZE - together) << first;
    if (lanes) add_group(&cost, request, lanes);
  }
  return cost;
}

static uint32_t global_sectors(const WarpAccess *request) {
  uint64_t sectors[WARP_SIZE];
  uint32_t count = 0;
  EACH_BIT(lane, request->lanes) {
    uint32_t at = 0;
    sectors[count] = request->addresses[lane] / SECTOR_BYTES;
    while (sectors[at] != sectors[count]) at++;
    count += at == count;
  }
  return count;
}

/* Moving all lanes by whole words only renames the banks, and the same goes for sectors. */
static bool costs_the_same(const WarpAccess *a, const WarpAccess *b) {
  uint32_t lane = __builtin_ctz(b->lanes);
  uint64_t distance = b->addresses[lane] - a->addresses[lane];
  return a->lanes == b->lanes && a->width == b->width && a->is_shared == b->is_shared &&
         a->is_store == b->is_store &&
         !(distance & ((b->is_shared ? BANK_BYTES : SECTOR_BYTES) - 1)) &&
         request_is_shifted(a, b, distance);
}

const struct KnownCost *known_cost(KnownCosts *known, const WarpAccess *request, uint32_t variant) {
  uint64_t place =
      (uintptr_t)request->site / sizeof(CuemuSite) + mix_bits(variant + request->lanes);
  struct KnownCost *entry = &known->entries[place % REMEMBERED_COSTS];
  if (costs_the_same(&entry->request, request)) return entry;
  entry->request = *request;
  if (request->is_shared)
    entry->shared = shared_cost(request);
  else
    entry->sectors = global_sectors(request);
  return entry;
}
