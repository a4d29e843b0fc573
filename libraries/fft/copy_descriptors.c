/* cufftXtMemcpy, which makes one of the runtime's copies for each tile. It ignores the stream that
 * the plan was given, and returns when the data has arrived. */
#include "libraries/fft/descriptors.h"
#include "runtime/memory/transfer.h"

/* One side of a copy. The host's array is a single tile. */
typedef struct {
  Tiling tiling;
  void *const *parts;
} Data;

static Data on_gpus(const Plan *plan, const cudaLibXtDesc *descriptor, int format) {
  return (Data){spread_tiling(&plan->spread, format), descriptor->descriptor->data};
}

static Data on_host(void *const *array, const Tiling *like) {
  return (Data){{like->rows, like->pitch, 1, .tiles = {{.rows = like->rows, .width = like->pitch}}},
                array};
}

static char *address_in(const Data *data, const Tile *tile, size_t row, size_t column) {
  return (char *)data->parts[tile->gpu] + tile->offset + (row - tile->row) * tile->width +
         (column - tile->column);
}

static cudaError_t copy_overlap(const Data *to, const Tile *target, const Data *from,
                                const Tile *source, cudaStream_t stream) {
  size_t row = larger(target->row, source->row), column = larger(target->column, source->column),
         bottom = smaller(target->row + target->rows, source->row + source->rows),
         right = smaller(target->column + target->width, source->column + source->width);
  if (row >= bottom || column >= right) return cudaSuccess;
  char *write = address_in(to, target, row, column), *read = address_in(from, source, row, column);
  size_t width = right - column, rows = bottom - row;
  if (target->width == width && source->width == width)
    return cudaMemcpyAsync(write, read, width * rows, cudaMemcpyDefault, stream);
  return cudaMemcpy2DAsync(write, target->width, read, source->width, width, rows,
                           cudaMemcpyDefault, stream);
}

static cudaError_t copy_tiles(const Gpus *gpus, const Data *to, const Data *from) {
  TRY(gpus_enter(gpus, gpus->streams[0]));
  for (int target = 0; target < to->tiling.count; target++)
    for (int source = 0; source < from->tiling.count; source++)
      TRY(copy_overlap(to, &to->tiling.tiles[target], from, &from->tiling.tiles[source],
                       gpus->streams[0]));
  return cudaSuccess;
}

/* What each kind of copy waits for, before and after, is as measured on an H100. */
static cufftResult copy(const Plan *plan, const Data *to, const Data *from, Await before) {
  bool is_batch = plan->spread.kind == SPREAD_BATCH;
  if (gpus_await(&plan->gpus, is_batch ? AWAIT_BLOCKING_STREAMS : before))
    return CUFFT_INTERNAL_ERROR;
  cudaError_t failure = copy_tiles(&plan->gpus, to, from);
  return gpus_await(&plan->gpus, is_batch ? AWAIT_OWN_STREAM : AWAIT_ALL) || failure
             ? CUFFT_INTERNAL_ERROR
             : CUFFT_SUCCESS;
}

static cufftResult copy_with_host(const Plan *plan, Side side, const cudaLibXtDesc *descriptor,
                                  void *array) {
  const char *name = side == INPUT ? "dstPointer" : "srcPointer";
  TRY(descriptor_check(plan, name, descriptor));
  TRY(descriptor_check_format(plan, side, name, descriptor));
  Data gpus = on_gpus(plan, descriptor, descriptor->subFormat),
       host = on_host(&array, &gpus.tiling);
  /* A GPU returns success for an array that is too short. That has been reported. */
  if (!transfer_host_side_fits(array, host.tiling.rows * host.tiling.pitch, side == OUTPUT))
    return CUFFT_SUCCESS;
  return side == INPUT ? copy(plan, &gpus, &host, AWAIT_OWN_STREAM)
                       : copy(plan, &host, &gpus, AWAIT_OWN_STREAM);
}

static cufftResult check_reordering(const Spread *spread, int to, int from) {
  static const char rule[] = "a copy between descriptors only restores natural order";
  bool is_shuffled = from == CUFFT_XT_FORMAT_INPLACE_SHUFFLED;
  /* cuFFT returns success for this, but does not copy the data. */
  if (spread->kind == SPREAD_BATCH)
    library_unsupported("copies between the descriptors of a batch");
  if (spread->kind == SPREAD_LINE) {
    LIBRARY_REQUIRE(is_shuffled, CUFFT_INVALID_TYPE, "%s, and 'srcPointer' is in %s", rule,
                    descriptor_format_name(from));
    return CUFFT_SUCCESS;
  }
  LIBRARY_REQUIRE(is_shuffled && to == CUFFT_XT_FORMAT_INPLACE, CUFFT_INTERNAL_ERROR,
                  "%s, and this one is from %s to %s", rule, descriptor_format_name(from),
                  descriptor_format_name(to));
  LIBRARY_REQUIRE(spread_allows(spread, INPUT, from) && spread_allows(spread, INPUT, to),
                  CUFFT_INTERNAL_ERROR,
                  "cuFFT cannot restore natural order for a real transform in two dimensions");
  return CUFFT_SUCCESS;
}

static cufftResult reorder(const Plan *plan, cudaLibXtDesc *to, const cudaLibXtDesc *from) {
  LIBRARY_REQUIRE(to != from, CUFFT_INVALID_VALUE, "the two descriptors must differ");
  TRY(descriptor_check(plan, "dstPointer", to));
  TRY(descriptor_check(plan, "srcPointer", from));
  TRY(check_reordering(&plan->spread, to->subFormat, from->subFormat));
  Data target = on_gpus(plan, to, CUFFT_XT_FORMAT_INPLACE),
       source = on_gpus(plan, from, from->subFormat);
  TRY(copy(plan, &target, &source,
           plan->spread.kind == SPREAD_LINE ? AWAIT_ALL : AWAIT_OWN_STREAM));
  to->subFormat = CUFFT_XT_FORMAT_INPLACE;
  return CUFFT_SUCCESS;
}

cufftResult cufftXtMemcpy(cufftHandle plan, void *dstPointer, void *srcPointer,
                          cufftXtCopyType type) {
  LIBRARY_SCOPE(__func__);
  library_expect_work();
  Plan *found;
  TRY(plan_find(plan, &found));
  LIBRARY_REQUIRE(found->is_made, CUFFT_INTERNAL_ERROR,
                  "no cufftMakePlan has succeeded on the plan");
  TRY(descriptor_find_plan(plan, &found));
  LIBRARY_REQUIRE(dstPointer && srcPointer, CUFFT_INVALID_VALUE, "'%s' is null",
                  dstPointer ? "srcPointer" : "dstPointer");
  if (type == CUFFT_COPY_HOST_TO_DEVICE)
    return copy_with_host(found, INPUT, dstPointer, srcPointer);
  if (type == CUFFT_COPY_DEVICE_TO_HOST)
    return copy_with_host(found, OUTPUT, srcPointer, dstPointer);
  LIBRARY_REQUIRE(type == CUFFT_COPY_DEVICE_TO_DEVICE, CUFFT_INVALID_VALUE,
                  "%d is not a type of copy", type);
  return reorder(found, dstPointer, srcPointer);
}
