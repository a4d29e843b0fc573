/* The calls that execute a plan on several GPUs. One transform is a single task, which gathers the
 * parts, transforms them as one GPU would, and scatters the result. */
#include "libraries/fft/descriptors.h"
#include "libraries/fft/transform.h"
#include "libraries/fft/work_areas.h"
#include <string.h>

typedef struct {
  Shape shape;
  int direction;
  Tiling tilings[2];                              /* for each Side */
  Operand operands[MAX_GPUS][TRANSFORM_OPERANDS]; /* of INPUT, OUTPUT and WORK_AREA */
} SpreadTransform;

static void move_tiles(const SpreadTransform *job, Side side, char *whole) {
  const Tiling *tiling = &job->tilings[side];
  for (const Tile *tile = tiling->tiles; tile < tiling->tiles + tiling->count; tile++) {
    char *part = (char *)job->operands[tile->gpu][side].start + tile->offset;
    for (size_t row = tile->row; row < tile->row + tile->rows; row++, part += tile->width) {
      char *place = whole + row * tiling->pitch + tile->column;
      memcpy(side == INPUT ? place : part, side == INPUT ? part : place, tile->width);
    }
  }
}

static void run(const void *given) {
  const SpreadTransform *job = given;
  if (!operands_use((const Operand *)job->operands, sizeof job->operands / sizeof(Operand))) return;
  char *whole = emu_alloc(shape_complex_bytes(&job->shape));
  Transform transform = transform_new(&job->shape, whole, whole, job->direction);
  move_tiles(job, INPUT, whole);
  transform_compute(&transform);
  move_tiles(job, OUTPUT, whole);
  free(whole);
}

static Operand as_part(Operand operand, Side side) {
  operand.name = side == INPUT ? "input->descriptor->data[i]" : "output->descriptor->data[i]";
  operand.if_short =
      "allocate the descriptor with cufftXtMalloc for this plan; to transform in "
      "place, its format must not be CUFFT_XT_FORMAT_INPUT or CUFFT_XT_FORMAT_OUTPUT";
  return operand;
}

/* Nothing has to fill the padding of real rows, or the spare room at the end of a part. */
static Operand part_operand(const Shape *shape, Side side, void *start, size_t bytes) {
  Operand operand = shape_operand(shape, side, start, true);
  Axis row = operand.axes[0];
  int64_t count = (int64_t)(bytes / operand.element_size), pitch = operand.axes[1].stride;
  memset(operand.axes, 0, sizeof operand.axes);
  if (side == INPUT && shape_is_real(shape, side)) {
    operand.axes[0] = row;
    operand.axes[1] = (Axis){"", count / pitch, NULL, pitch};
  } else {
    operand.axes[0] = (Axis){"", count, NULL, 1};
  }
  return as_part(operand, side);
}

static int format_after(const Spread *spread, int format) {
  return spread->kind == SPREAD_SLABS && format == CUFFT_XT_FORMAT_INPLACE_SHUFFLED
             ? CUFFT_XT_FORMAT_INPLACE
             : CUFFT_XT_FORMAT_INPLACE_SHUFFLED;
}

static cudaError_t submit_one(const Plan *plan, cudaLibXtDesc *const data[2], int direction,
                              cudaStream_t stream) {
  const Spread *spread = &plan->spread;
  int format = format_after(spread, data[INPUT]->subFormat);
  SpreadTransform job = {
      spread->shape, direction,
      .tilings = {spread_tiling(spread, data[INPUT]->subFormat), spread_tiling(spread, format)}};
  for (int gpu = 0; gpu < spread->gpus; gpu++) {
    for (Side side = INPUT; side <= OUTPUT; side++)
      job.operands[gpu][side] = part_operand(&job.shape, side, data[side]->descriptor->data[gpu],
                                             job.tilings[side].used[gpu]);
    job.operands[gpu][WORK_AREA] = work_area_operand(plan, gpu);
  }
  TRY(library_submit(stream, run, &job, sizeof job));
  data[OUTPUT]->subFormat = format;
  return cudaSuccess;
}

static cudaError_t submit_batch(const Plan *plan, cudaLibXtDesc *const data[2], int direction,
                                cudaStream_t stream) {
  for (int gpu = 0; gpu < plan->gpus.count; gpu++) {
    Shape share = spread_share(&plan->spread, gpu);
    if (!share.batch) continue;
    Transform transform = transform_new(&share, data[INPUT]->descriptor->data[gpu],
                                        data[OUTPUT]->descriptor->data[gpu], direction);
    for (Side side = INPUT; side <= OUTPUT; side++)
      transform.operands[side] = as_part(transform.operands[side], side);
    transform.operands[WORK_AREA] = work_area_operand(plan, gpu);
    TRY(library_submit(stream, transform_run, &transform, sizeof transform));
  }
  return cudaSuccess;
}

/* Without cufftSetStream the call waits for its result. As measured on an H100, it also begins by
 * waiting for all other work, except for one transform in one dimension. */
static cudaError_t submit(const Plan *plan, cudaLibXtDesc *const data[2], int direction) {
  const Gpus *gpus = &plan->gpus;
  SpreadKind kind = plan->spread.kind;
  cudaStream_t stream = plan->has_stream ? plan->stream : gpus->streams[0];
  if (!plan->has_stream) TRY(gpus_await(gpus, kind == SPREAD_LINE ? AWAIT_OWN_STREAM : AWAIT_ALL));
  TRY(gpus_enter(gpus, stream));
  TRY((kind == SPREAD_BATCH ? submit_batch : submit_one)(plan, data, direction, stream));
  TRY(gpus_leave(gpus, stream));
  return plan->has_stream ? cudaSuccess : gpus_await(gpus, AWAIT_ALL);
}

/* `type` is the one in the call's name, or 0. */
static cufftResult execute(const char *name, cufftType type, cufftHandle handle,
                           cudaLibXtDesc *input, cudaLibXtDesc *output, int direction) {
  LIBRARY_SCOPE(name);
  library_expect_work();
  Plan *plan;
  TRY(descriptor_find_plan(handle, &plan));
  LIBRARY_REQUIRE(!type || type == plan->shape.type, CUFFT_INVALID_PLAN,
                  "the plan is of type CUFFT_%s", fft_type_name(plan->shape.type));
  LIBRARY_REQUIRE(input && output, CUFFT_INVALID_PLAN, "'%s' is null", input ? "output" : "input");
  TRY(shape_check_direction(&plan->shape, direction));
  TRY(descriptor_check(plan, "input", input));
  TRY(descriptor_check(plan, "output", output));
  TRY(descriptor_check_format(plan, INPUT, "input", input));
  LIBRARY_REQUIRE(plan->spread.kind != SPREAD_SLABS || input == output, CUFFT_EXEC_FAILED,
                  "on several GPUs, one transform in two or three dimensions must be in place");
  TRY(work_areas_check(plan));
  return submit(plan, (cudaLibXtDesc *[]){input, output}, direction) ? CUFFT_EXEC_FAILED
                                                                     : CUFFT_SUCCESS;
}

#define IN_EITHER_DIRECTION(suffix, type)                                                          \
  cufftResult cufftXtExecDescriptor##suffix(cufftHandle plan, cudaLibXtDesc *input,                \
                                            cudaLibXtDesc *output, int direction) {                \
    return execute(__func__, type, plan, input, output, direction);                                \
  }
#define IN_ONE_DIRECTION(suffix, direction)                                                        \
  cufftResult cufftXtExecDescriptor##suffix(cufftHandle plan, cudaLibXtDesc *input,                \
                                            cudaLibXtDesc *output) {                               \
    return execute(__func__, CUFFT_##suffix, plan, input, output, direction);                      \
  }
IN_EITHER_DIRECTION(, 0)
IN_EITHER_DIRECTION(C2C, CUFFT_C2C)
IN_EITHER_DIRECTION(Z2Z, CUFFT_Z2Z)
IN_ONE_DIRECTION(R2C, CUFFT_FORWARD)
IN_ONE_DIRECTION(D2Z, CUFFT_FORWARD)
IN_ONE_DIRECTION(C2R, CUFFT_INVERSE)
IN_ONE_DIRECTION(Z2D, CUFFT_INVERSE)
