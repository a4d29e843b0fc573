#include "libraries/fft/spread.h"
#include "libraries/common/call.h"

enum { SHORTEST_SLAB_AXIS = 32, SHORTEST_LINE_SHIFT = 6 };

/* The logarithm of the factor2 that cufftXtQueryPlan reports, for each power of two from 64 on. */
static const int factor2_shifts[] = {2, 3, 3, 3, 4, 4, 4, 5, 5, 5, 6,
                                     6, 6, 7, 8, 9, 9, 9, 8, 9, 9, 9};

static bool is_real(const Shape *shape) {
  return shape_is_real(shape, INPUT) || shape_is_real(shape, OUTPUT);
}

static bool is_power_of_two(int64_t value) { return !(value & (value - 1)); }

cufftXt1dFactors spread_factors(const Spread *spread) {
  int shift = __builtin_ctzll(spread->shape.sizes[0]);
  int shift2 = factor2_shifts[shift - SHORTEST_LINE_SHIFT], shift1 = shift - shift2;
  int strings = spread->gpus * MAX_STRINGS_PER_GPU;
  if (strings > 1 << shift2) strings = spread->gpus;
  int string_shift = shift - __builtin_ctz(strings), substring_shift = string_shift - shift2;
#define POWER(name, length, bits)                                                                  \
  .length = 1LL << (bits), .name##Mask = (1LL << (bits)) - 1, .name##Shift = (bits)
  return (cufftXt1dFactors){.size = 1LL << shift,
                            .stringCount = strings,
                            POWER(string, stringLength, string_shift),
                            POWER(substring, substringLength, substring_shift),
                            POWER(factor1, factor1, shift1),
                            POWER(factor2, factor2, shift2)};
#undef POWER
}

static cufftResult check_line(const Spread *spread) {
  long long length = spread->shape.sizes[0], shortest = spread->gpus < 8 ? 64 : 128;
  LIBRARY_REQUIRE(!is_real(&spread->shape), CUFFT_INVALID_SIZE,
                  "one transform in one dimension must be complex to run on several GPUs");
  LIBRARY_REQUIRE(is_power_of_two(spread->gpus), CUFFT_INVALID_SIZE,
                  "one transform in one dimension needs 2, 4, 8 or 16 GPUs, and the plan has %d",
                  spread->gpus);
  /* cuFFT makes such a plan, but its manual rules it out. */
  if (spread->gpus == MAX_GPUS && length < 1024)
    library_unsupported("a transform of fewer than 1,024 points on 16 GPUs");
  LIBRARY_REQUIRE(is_power_of_two(length) && length >= shortest, CUFFT_INVALID_SIZE,
                  "the length is %lld; on %d GPUs it must be a power of two, and at least %lld",
                  length, spread->gpus, shortest);
  if (length >> SHORTEST_LINE_SHIFT >> COUNT_OF(factor2_shifts))
    library_unsupported("a transform of more than 2^27 points in one dimension on several GPUs");
  return CUFFT_SUCCESS;
}

static cufftResult check_slabs(const Shape *shape) {
  long long shorter = (long long)smaller(shape->sizes[0], shape->sizes[1]);
  if (shorter == 1)
    library_unsupported("a real transform on several GPUs with a dimension of length 1");
  LIBRARY_REQUIRE(shorter >= SHORTEST_SLAB_AXIS, CUFFT_INVALID_SIZE,
                  "on several GPUs the first two dimensions must be at least %d, and one is %lld",
                  SHORTEST_SLAB_AXIS, shorter);
  return CUFFT_SUCCESS;
}

static bool has_basic_layout(const Shape *shape, Side side) {
  if (!shape->layouts[side].is_given) return true;
  Operand operand = shape_operand(shape, side, NULL, false);
  int64_t stride = 1;
  for (int axis = 0; axis <= shape->rank; stride *= operand.axes[axis++].count)
    if (operand.axes[axis].count > 1 && operand.axes[axis].stride != stride) return false;
  return !is_real(shape);
}

static void drop_unit_dimensions(Shape *shape) {
  int kept = 0;
  for (int at = 0; at < shape->rank; at++)
    if (shape->sizes[at] > 1) shape->sizes[kept++] = shape->sizes[at];
  shape->rank = kept ? kept : 1;
}

cufftResult spread_new(Shape shape, int gpus, Spread *spread) {
  LIBRARY_REQUIRE(shape_complex_bytes(&shape) < INT64_MAX / 4, CUFFT_INVALID_SIZE,
                  "the data would not fit in any memory");
  if (!has_basic_layout(&shape, INPUT) || !has_basic_layout(&shape, OUTPUT))
    library_unsupported("advanced data layouts on several GPUs");
  shape.layouts[INPUT].is_given = shape.layouts[OUTPUT].is_given = false;
  *spread = (Spread){SPREAD_BATCH, gpus, shape};
  if (shape.batch > 1) return CUFFT_SUCCESS;
  if (!is_real(&shape)) drop_unit_dimensions(&spread->shape);
  spread->kind = spread->shape.rank == 1 ? SPREAD_LINE : SPREAD_SLABS;
  return spread->kind == SPREAD_LINE ? check_line(spread) : check_slabs(&spread->shape);
}

/* Where a share of `count` items begins. The first shares get the remainder, one item each. */
static size_t share_start(size_t count, int shares, int share) {
  return count / shares * share + smaller(share, count % shares);
}

static size_t share_size(size_t count, int shares, int share) {
  return share_start(count, shares, share + 1) - share_start(count, shares, share);
}

Shape spread_share(const Spread *spread, int gpu) {
  Shape shape = spread->shape;
  shape.batch = (int64_t)share_size(shape.batch, spread->gpus, gpu);
  return shape;
}

static void add_tile(Tiling *tiling, Tile tile) {
  tile.offset = tiling->used[tile.gpu];
  tiling->used[tile.gpu] += tile.rows * tile.width;
  tiling->tiles[tiling->count++] = tile;
}

static Tiling cut_between_rows(size_t bytes, size_t rows, int gpus) {
  Tiling tiling = {rows, .pitch = bytes / rows};
  for (int gpu = 0; gpu < gpus; gpu++)
    add_tile(&tiling, (Tile){gpu, .row = share_start(rows, gpus, gpu),
                             .rows = share_size(rows, gpus, gpu), .width = tiling.pitch});
  return tiling;
}

static Tiling cut_between_columns(size_t bytes, size_t rows, size_t columns, int tiles, int gpus) {
  Tiling tiling = {rows, .pitch = bytes / rows};
  size_t unit = tiling.pitch / columns;
  for (int tile = 0; tile < tiles; tile++)
    add_tile(&tiling, (Tile){tile / (tiles / gpus), .rows = rows,
                             .column = share_start(columns, tiles, tile) * unit,
                             .width = share_size(columns, tiles, tile) * unit});
  return tiling;
}

/* Real rows are padded, unless the format is that of one side alone. */
static Tiling tile_batch(const Shape *shape, int format, int gpus) {
  size_t bytes = shape_complex_bytes(shape), length = shape_length(shape, 0);
  if (format != CUFFT_XT_FORMAT_INPLACE &&
      shape_is_real(shape, format == CUFFT_XT_FORMAT_INPUT ? INPUT : OUTPUT))
    bytes = bytes / (2 * (length / 2 + 1)) * length;
  return cut_between_rows(bytes, shape->batch, gpus);
}

/* The tiles of a shuffled line are what cuFFT's manual calls strings. */
static Tiling tile_line(const Spread *spread, int format) {
  cufftXt1dFactors factors = spread_factors(spread);
  size_t bytes = shape_complex_bytes(&spread->shape);
  int strings = (int)factors.stringCount;
  if (format == CUFFT_XT_FORMAT_INPLACE_SHUFFLED)
    return cut_between_columns(bytes, factors.factor2, factors.factor1, strings, spread->gpus);
  if (format == CUFFT_XT_FORMAT_1D_INPUT_SHUFFLED)
    return cut_between_columns(bytes, factors.factor1, factors.factor2, strings, spread->gpus);
  return cut_between_rows(bytes, factors.factor2, spread->gpus);
}

static Tiling tile_slabs(const Shape *shape, int format, int gpus) {
  size_t bytes = shape_complex_bytes(shape), rows = shape->sizes[0], columns = shape->sizes[1];
  if (format != CUFFT_XT_FORMAT_INPLACE_SHUFFLED) return cut_between_rows(bytes, rows, gpus);
  if (shape->rank == 2 && is_real(shape)) columns = columns / 2 + 1;
  return cut_between_columns(bytes, rows, columns, gpus, gpus);
}

Tiling spread_tiling(const Spread *spread, int format) {
  if (spread->kind == SPREAD_BATCH) return tile_batch(&spread->shape, format, spread->gpus);
  if (spread->kind == SPREAD_LINE) return tile_line(spread, format);
  return tile_slabs(&spread->shape, format, spread->gpus);
}

size_t spread_part_size(const Spread *spread, int format, int gpu) {
  if (spread->kind != SPREAD_SLABS) return spread_tiling(spread, format).used[gpu];
  return larger(spread_tiling(spread, CUFFT_XT_FORMAT_INPLACE).used[gpu],
                spread_tiling(spread, CUFFT_XT_FORMAT_INPLACE_SHUFFLED).used[gpu]);
}

/* These are cuFFT's sizes for one transform in one or two dimensions, and otherwise near them. */
size_t spread_work_size(const Spread *spread, int gpu) {
  if (spread->kind == SPREAD_BATCH) {
    Shape share = spread_share(spread, gpu);
    return shape_work_size(&share);
  }
  size_t largest = spread_part_size(spread, CUFFT_XT_FORMAT_INPLACE, 0);
  return largest * (spread->kind == SPREAD_LINE ? 3 : spread->shape.rank - 1);
}

bool spread_allows(const Spread *spread, Side side, int format) {
  bool is_natural = format == CUFFT_XT_FORMAT_INPLACE,
       is_shuffled = format == CUFFT_XT_FORMAT_INPLACE_SHUFFLED;
  const Shape *shape = &spread->shape;
  if (spread->kind == SPREAD_BATCH)
    return is_natural || format == CUFFT_XT_FORMAT_INPUT || format == CUFFT_XT_FORMAT_OUTPUT;
  if (spread->kind == SPREAD_LINE)
    return is_natural ||
           (side == INPUT ? format == CUFFT_XT_FORMAT_1D_INPUT_SHUFFLED : is_shuffled);
  /* A row of real values has to be on one GPU. */
  if (shape->rank == 2 && is_real(shape))
    return shape_is_real(shape, side) ? is_natural : is_shuffled;
  return is_natural || is_shuffled;
}
