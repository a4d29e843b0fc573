#include "runtime/launch/shape.h"
#include "emu/report/wording.h"
#include "runtime/core/device.h"
#include "runtime/core/diagnosis.h"
#include "runtime/launch/function.h"
#include <limits.h>

static Phrase extent_phrase(dim3 extent) {
  return extent.z != 1   ? phrase_of("%u x %u x %u", extent.x, extent.y, extent.z)
         : extent.y != 1 ? phrase_of("%u x %u", extent.x, extent.y)
                         : phrase_of("%u", extent.x);
}

static cudaError_t refuse(const CuemuKernel *kernel, Diagnosis diagnosis) {
  return api_fail_because(cudaErrorInvalidValue, diagnosis, "%s did not run", kernel->name);
}

static Diagnosis diagnose_grid(dim3 grid) {
  Phrase blocks = extent_phrase(grid);
  if (!grid.x || !grid.y || !grid.z)
    return (Diagnosis){
        .cause = CAUSE_GRID_OUT_OF_RANGE,
        emu_format("the grid has %s blocks, and it needs at least 1 in each direction",
                   blocks.text),
        emu_format("round the number of blocks up, as in (n + threads - 1) / threads, and guard "
                   "the kernel's accesses with n; skip the launch if n is 0")};
  if (grid.x > INT_MAX)
    return (Diagnosis){
        .cause = CAUSE_GRID_OUT_OF_RANGE,
        emu_format("the grid has %u blocks in x, or %d as an int, and the limit is %d", grid.x,
                   (int)grid.x, INT_MAX),
        emu_format("check how the number of blocks is computed")};
  return (Diagnosis){.cause = CAUSE_GRID_OUT_OF_RANGE,
                     emu_format("the grid has %s blocks, and the limit in y and in z is %d",
                                blocks.text, MAX_GRID_HEIGHT),
                     emu_format("put the long direction in x, or let each block loop over several "
                                "rows in steps of the grid's size")};
}

static Diagnosis diagnose_block(const CuemuKernel *kernel, dim3 block, unsigned long long threads,
                                unsigned most) {
  if (!threads)
    return (Diagnosis){.explanation = emu_format("each block has %s threads, and it needs at least "
                                                 "1 in each direction",
                                                 extent_phrase(block).text),
                       .cause = CAUSE_BLOCK_OUT_OF_RANGE,
                       .help = emu_format("check how the block's size is computed")};
  bool is_flat = block.y == 1 && block.z == 1, is_bounded = most < MAX_THREADS_PER_BLOCK;
  Phrase product = is_flat ? (Phrase){""} : phrase_of("%s = ", extent_phrase(block).text);
  return (Diagnosis){
      .cause = CAUSE_BLOCK_OUT_OF_RANGE,
      emu_format("each block has %s%llu threads, and %s%s allows %u", product.text, threads,
                 is_bounded ? "the __launch_bounds__ of " : "a GPU",
                 is_bounded ? short_name(kernel->name).text : "", most),
      emu_format(
          "launch more blocks of at most %u threads%s, and round their number up; the kernel "
          "must then index with blockIdx * blockDim + threadIdx, and test that against the "
          "data's size",
          most, is_flat ? " (the order is <<<blocks, threads>>>)" : " in all")};
}

static Diagnosis diagnose_shared(const Registered *function, size_t bytes) {
  const CuemuKernel *kernel = function->kernel;
  unsigned limit = function->max_dynamic_shared,
           most = OPT_IN_SHARED_BYTES - kernel->static_shared_bytes;
  Phrase beside = kernel->static_shared_bytes
                      ? phrase_of(" beside its %u static ones", kernel->static_shared_bytes)
                      : (Phrase){""};
  if (bytes > most)
    return (Diagnosis){
        .cause = CAUSE_SHARED_TOO_LARGE,
        emu_format("the launch asks for %zu bytes of dynamic shared memory, and even "
                   "an H100 can give a block only %u%s",
                   bytes, most, beside.text),
        emu_format("the size is for one block, not for the grid; use smaller tiles, "
                   "or keep the data in global memory")};
  Phrase name = short_name(kernel->name);
  return (Diagnosis){
      .cause = CAUSE_DYNAMIC_SIZE,
      emu_format("the launch asks for %zu bytes of dynamic shared memory, and %s is allowed only "
                 "%u%s",
                 bytes, name.text, limit, beside.text),
      emu_format("before the launch, call cudaFuncSetAttribute(%s, "
                 "cudaFuncAttributeMaxDynamicSharedMemorySize, %zu)",
                 name.text, bytes),
      json_pack("{sI sI}", "given_bytes", (json_int_t)limit, "needed_bytes", (json_int_t)bytes)};
}

cudaError_t shape_check(const Registered *function, LaunchShape shape) {
  const CuemuKernel *kernel = function->kernel;
  dim3 grid = shape.grid, block = shape.block;
  if (!grid.x || !grid.y || !grid.z || grid.x > INT_MAX || grid.y > MAX_GRID_HEIGHT ||
      grid.z > MAX_GRID_HEIGHT)
    return refuse(kernel, diagnose_grid(grid));
  uint64_t threads = smaller((uint64_t)block.x * block.y, UINT32_MAX) * block.z;
  if (!threads || threads > function_max_threads(function))
    return refuse(kernel, diagnose_block(kernel, block, threads, function_max_threads(function)));
  if (block.z > MAX_BLOCK_DEPTH)
    return refuse(kernel, (Diagnosis){.cause = CAUSE_BLOCK_OUT_OF_RANGE,
                                      emu_format("each block is %u threads deep, and the limit in "
                                                 "z is %d",
                                                 block.z, MAX_BLOCK_DEPTH),
                                      emu_format("put the block's long direction in x or y")});
  if (shape.shared_bytes > function->max_dynamic_shared)
    return refuse(kernel, diagnose_shared(function, shape.shared_bytes));
  return cudaSuccess;
}
