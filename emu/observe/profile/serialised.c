/* Requests whose lanes may have to take turns: atomics, and loads from constant memory. */
#include "emu/observe/profile/block_counts.h"
#include "emu/observe/timing/h100.h"
#include <math.h>

/* Those of `lanes` whose address is in the same unit of bytes as that of the first. */
static uint32_t lanes_with_first(const WarpAccess *request, uint32_t lanes, uint64_t unit) {
  uint64_t first = request->addresses[__builtin_ctz(lanes)];
  uint32_t same = 0;
  EACH_BIT(lane, lanes) same |= (uint32_t)((request->addresses[lane] ^ first) < unit) << lane;
  return same;
}

/* The most lanes that update one word. */
static uint32_t passes_for(const WarpAccess *request, uint32_t lanes) {
  uint32_t most = 0;
  for (uint32_t same; lanes; lanes &= ~same) {
    same = lanes_with_first(request, lanes, 1);
    most = larger(most, __builtin_popcount(same));
  }
  return most;
}

/* An addition of reals is a compare-and-swap loop. It has to start again whenever another warp gets
 * to the word first, and the fewer words the site uses, the more warps do. */
static double swapping_wavefronts(const BlockCounts *counts, SiteCounts *site,
                                  const WarpAccess *request, uint32_t passes) {
  EACH_BIT(lane, request->lanes) {
    uint64_t word = request->addresses[lane] / request->width;
    site->shared_words[word / 64 % COUNT_OF(site->shared_words)] |= 1ULL << word % 64;
  }
  double words = 0, warps = counts->block->warp_count;
  for (size_t i = 0; i < COUNT_OF(site->shared_words); i++)
    words += __builtin_popcountll(site->shared_words[i]);
  double rivals = fmax(0, fmin(warps, warps * __builtin_popcount(request->lanes) / words) - 1);
  return passes * SHARED_SWAP_WAVEFRONTS +
         passes_for(request, request->lanes) * rivals * SHARED_RETRY_WAVEFRONTS;
}

static void count_shared_atomic(BlockCounts *counts, const WarpAccess *request, AtomicKind kind) {
  SiteCounts *site = count_instruction(counts, request);
  uint32_t in_bank[BANKS] = {0}, passes = 0;
  EACH_BIT(lane, request->lanes)
  passes = larger(passes, ++in_bank[request->addresses[lane] / BANK_BYTES % BANKS]);
  if (kind == ATOMIC_ADDS_ONE || kind == ATOMIC_AGGREGATED)
    passes = shared_cost(request).wavefronts;
  site->counts[N_SHARED_ATOMICS]++;
  site->counts[N_SHARED_ATOMIC_THREADS] += __builtin_popcount(request->lanes);
  site->counts[N_SHARED_ATOMIC_WAVEFRONTS] += passes;
  site->counts[N_WAVEFRONTS] +=
      kind == ATOMIC_ON_REAL ? swapping_wavefronts(counts, site, request, passes) : passes;
}

static void count_global_atomic(BlockCounts *counts, const WarpAccess *request,
                                const CuemuSite *facts) {
  SiteCounts *site = count_instruction(counts, request);
  bool is_reduction = facts->flags & SITE_RESULT_UNUSED;
  site->counts[is_reduction ? N_GLOBAL_REDUCTIONS : N_GLOBAL_ATOMICS]++;
  site->counts[is_reduction ? N_GLOBAL_REDUCTION_THREADS : N_GLOBAL_ATOMIC_THREADS] +=
      __builtin_popcount(request->lanes);
  for (uint32_t lanes = request->lanes, same; lanes; lanes &= ~same) {
    uint64_t address = request->addresses[__builtin_ctz(lanes)];
    same = lanes_with_first(request, lanes, SECTOR_BYTES);
    uint32_t passes = facts->update == ATOMIC_AGGREGATED ? 1 : passes_for(request, same);
    bool is_dependent = facts->update == ATOMIC_ON_REAL && same == request->lanes;
    site->counts[is_reduction ? N_GLOBAL_REDUCTION_SECTORS : N_GLOBAL_ATOMIC_SECTORS]++;
    site->counts[N_ATOMIC_PASSES] += passes;
    site->counts[N_WAVEFRONTS] += passes;
    activity_use_slice(&counts->activity, address / SLICE_BYTES,
                       passes * (is_dependent ? DEPENDENT_REAL_ATOMIC_NS : ATOMIC_NS));
    count_update(counts, site, address);
  }
}

/* One address for the whole warp is an operand like any other, and costs nothing. */
static void count_constant_load(BlockCounts *counts, const WarpAccess *request) {
  uint32_t addresses = 0;
  for (uint32_t lanes = request->lanes; lanes; lanes &= ~lanes_with_first(request, lanes, 1))
    addresses++;
  if (addresses > 1)
    counts_of_site(counts, request->instruction)->counts[N_WAVEFRONTS] +=
        addresses * CONSTANT_WAVEFRONTS;
}

void count_serialised(BlockCounts *counts, const WarpAccess *request) {
  const CuemuSite *facts = block_site(counts->block, request->instruction);
  if (facts->access < ACCESS_ATOMIC_READ)
    count_constant_load(counts, request);
  else if (request->is_shared)
    count_shared_atomic(counts, request, facts->update);
  else
    count_global_atomic(counts, request, facts);
}
