#include "emu/observe/timing/occupancy.h"
#include "base/util.h"
#include "emu/observe/timing/h100.h"

enum { USUAL_REGISTERS = 32, REGISTER_GRANULE = 8, SHARED_GRANULE = 128 };

static uint32_t shared_config_for(uint64_t bytes) {
  static const uint32_t kilobytes[] = {8, 16, 32, 64, 100, 132, 164, 196};
  for (size_t i = 0; i < COUNT_OF(kilobytes); i++)
    if (bytes <= kilobytes[i] << 10) return kilobytes[i] << 10;
  return SM_SHARED_BYTES;
}

Occupancy occupancy_of(const Launch *launch) {
  const CuemuKernel *kernel = launch->kernel;
  Occupancy own = {kernel->registers_are_exact ? kernel->registers
                                               : larger(USUAL_REGISTERS, kernel->registers),
                   .block_warps = round_up(dim_volume(launch->block_dim), WARP_SIZE) / WARP_SIZE};
  uint64_t warp_registers = round_up(larger(1, own.registers), REGISTER_GRANULE) * WARP_SIZE;
  uint64_t shared = round_up((uint64_t)kernel->static_shared_bytes + launch->dynamic_shared +
                                 BLOCK_RESERVED_BYTES,
                             SHARED_GRANULE);
  own.by_registers =
      larger(1, SCHEDULER_REGISTERS / warp_registers * SM_SCHEDULERS / own.block_warps);
  uint64_t by_shared = larger(1, SM_SHARED_BYTES / shared);
  own.by_warps = SM_WARPS / own.block_warps;
  own.blocks = smaller(smaller(SM_BLOCKS, own.by_warps), smaller(own.by_registers, by_shared));
  own.shared_config = shared_config_for(own.blocks * shared);
  /* Nsight Compute gives the limit for the configuration in use, and not for the largest. */
  own.by_shared_config = larger(1, own.shared_config / shared);
  return own;
}
