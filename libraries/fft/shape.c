#include "libraries/fft/shape.h"
#include "libraries/common/call.h"

/* A GPU transforms a line of up to this length in shared memory, and then needs no work area. */
enum { LONGEST_LINE_ON_CHIP = 16384 };

const char *fft_type_name(cufftType type) {
  switch (type) {
  case CUFFT_C2C: return "C2C";
  case CUFFT_R2C: return "R2C";
  case CUFFT_C2R: return "C2R";
  case CUFFT_Z2Z: return "Z2Z";
  case CUFFT_D2Z: return "D2Z";
  case CUFFT_Z2D: return "Z2D";
  }
  return NULL;
}

bool shape_is_double(const Shape *shape) { return shape->type >= CUFFT_Z2Z; }

bool shape_is_real(const Shape *shape, Side side) {
  if (side == INPUT) return shape->type == CUFFT_R2C || shape->type == CUFFT_D2Z;
  return shape->type == CUFFT_C2R || shape->type == CUFFT_Z2D;
}

int64_t shape_length(const Shape *shape, int axis) {
  return axis < shape->rank ? shape->sizes[shape->rank - 1 - axis] : 1;
}

/* The spectrum of real values is symmetric, so only half of each row is kept. */
static bool is_half(const Shape *shape, Side side) {
  return shape_is_real(shape, side == INPUT ? OUTPUT : INPUT);
}

static int64_t row_length(const Shape *shape, Side side) {
  return is_half(shape, side) ? shape_length(shape, 0) / 2 + 1 : shape_length(shape, 0);
}

static uint32_t element_size(const Shape *shape, Side side) {
  return (shape_is_double(shape) ? sizeof(double) : sizeof(float)) *
         (shape_is_real(shape, side) ? 1 : 2);
}

/* It saturates, at a size that no allocation has. */
static int64_t product(int64_t a, int64_t b) {
  int64_t result;
  return __builtin_mul_overflow(a, b, &result) ? INT64_MAX : result;
}

size_t shape_complex_bytes(const Shape *shape) {
  Side side = shape_is_real(shape, INPUT) ? OUTPUT : INPUT;
  int64_t bytes = product(element_size(shape, side), shape->batch);
  for (int axis = 0; axis < shape->rank; axis++)
    bytes = product(bytes, axis ? shape_length(shape, axis) : row_length(shape, side));
  return bytes;
}

size_t shape_work_size(const Shape *shape) {
  for (int axis = 0; axis < shape->rank; axis++)
    if (shape_length(shape, axis) > LONGEST_LINE_ON_CHIP) return shape_complex_bytes(shape);
  return 0;
}

static cufftResult check_layout(const Shape *shape, Side side) {
  const Layout *layout = &shape->layouts[side];
  const char *letter = side == INPUT ? "i" : "o";
  LIBRARY_REQUIRE(layout->is_given, CUFFT_INVALID_VALUE, "only one of inembed and onembed is null");
  LIBRARY_REQUIRE(layout->stride > 0, CUFFT_INVALID_VALUE, "%sstride is %lld, and must be positive",
                  letter, (long long)layout->stride);
  LIBRARY_REQUIRE(layout->distance > 0, CUFFT_INVALID_VALUE, "%sdist is %lld, and must be positive",
                  letter, (long long)layout->distance);
  for (int at = 1; at < shape->rank; at++) {
    long long needed = at == shape->rank - 1 ? row_length(shape, side) : shape->sizes[at];
    if (layout->embed[at] < needed)
      library_warn(
          "give the dimensions of the array that holds the data, the outermost first",
          "%snembed[%d] is %lld, but that dimension has %lld elements, so they overlap the next",
          letter, at, (long long)layout->embed[at], needed);
  }
  return CUFFT_SUCCESS;
}

static const char *length_name(const Shape *shape, int at, bool halved) {
  static const char *const names[2][2][MAX_RANK] = {
      {{"nx", "ny", "nz"}, {"nx/2+1", "ny/2+1", "nz/2+1"}},
      {{"n[0]", "n[1]", "n[2]"}, {"n[0]/2+1", "n[1]/2+1", "n[2]/2+1"}}};
  return names[shape->is_many][halved][at];
}

cufftResult shape_validate(const Shape *shape) {
  LIBRARY_REQUIRE(fft_type_name(shape->type), CUFFT_INVALID_TYPE, "%d is not a type of transform",
                  shape->type);
  LIBRARY_REQUIRE(shape->rank >= 1 && shape->rank <= MAX_RANK, CUFFT_INVALID_VALUE,
                  "rank is %d, and must be 1, 2 or 3", shape->rank);
  LIBRARY_REQUIRE(shape->has_sizes, CUFFT_INVALID_VALUE, "'n' is null");
  for (int at = 0; at < shape->rank; at++)
    LIBRARY_REQUIRE(shape->sizes[at] > 0, CUFFT_INVALID_SIZE, "%s is %lld, and must be positive",
                    length_name(shape, at, false), (long long)shape->sizes[at]);
  LIBRARY_REQUIRE(shape->batch > 0, CUFFT_INVALID_SIZE, "batch is %lld, and must be positive",
                  (long long)shape->batch);
  if (!shape->layouts[INPUT].is_given && !shape->layouts[OUTPUT].is_given) return CUFFT_SUCCESS;
  TRY(check_layout(shape, INPUT));
  return check_layout(shape, OUTPUT);
}

cufftResult shape_check_direction(const Shape *shape, int direction) {
  LIBRARY_REQUIRE(direction == CUFFT_FORWARD || direction == CUFFT_INVERSE, CUFFT_INVALID_VALUE,
                  "direction is %d, and must be CUFFT_FORWARD or CUFFT_INVERSE", direction);
  LIBRARY_REQUIRE(!shape_is_real(shape, direction == CUFFT_FORWARD ? OUTPUT : INPUT),
                  CUFFT_INVALID_VALUE, "a plan of type CUFFT_%s cannot transform in this direction",
                  fft_type_name(shape->type));
  return CUFFT_SUCCESS;
}

static void follow_layout(Operand *operand, const Shape *shape, Side side) {
  static const char *const names[2][MAX_RANK][MAX_AXES] = {
      {{"istride", "idist"},
       {"istride", "istride*inembed[1]", "idist"},
       {"istride", "istride*inembed[2]", "istride*inembed[2]*inembed[1]", "idist"}},
      {{"ostride", "odist"},
       {"ostride", "ostride*onembed[1]", "odist"},
       {"ostride", "ostride*onembed[2]", "ostride*onembed[2]*onembed[1]", "odist"}}};
  const Layout *layout = &shape->layouts[side];
  int64_t stride = layout->stride;
  for (int axis = 0; axis <= shape->rank; axis++) {
    operand->axes[axis].stride_name = names[side][shape->rank - 1][axis];
    operand->axes[axis].stride = axis < shape->rank ? stride : layout->distance;
    if (axis < shape->rank) stride = product(stride, layout->embed[shape->rank - 1 - axis]);
  }
}

static void add_advice(Operand *operand, const Shape *shape, Side side, bool is_in_place) {
  if (is_half(shape, side))
    operand->if_short = "the spectrum of each row of n real values has n/2 + 1 complex values; "
                        "give it room for those";
  if (!is_in_place || !(is_half(shape, side) || shape_is_real(shape, side))) return;
  operand->if_short = "in place, each row of n real values needs room for 2 * (n/2 + 1) of them, "
                      "and the next row starts after that room";
  bool has_rows = shape->rank > 1 || shape->batch > 1;
  if (has_rows && shape_is_real(shape, side) && !shape->layouts[side].is_given)
    operand->if_partly_set = "in place, rows of n real values start 2 * (n/2 + 1) values apart; "
                             "fill each row at its place, as cudaMemcpy2D can";
}

Operand shape_operand(const Shape *shape, Side side, void *start, bool is_in_place) {
  Operand operand = {side == INPUT ? "idata" : "odata", start, element_size(shape, side),
                     .use = side == INPUT ? OPERAND_READ : OPERAND_WRITTEN};
  int64_t stride = 1;
  for (int axis = 0; axis < shape->rank; axis++) {
    int64_t count = axis ? shape_length(shape, axis) : row_length(shape, side);
    bool is_padded = !axis && is_in_place && shape_is_real(shape, side);
    operand.axes[axis] =
        (Axis){length_name(shape, shape->rank - 1 - axis, !axis && is_half(shape, side)), count,
               NULL, stride};
    stride = product(stride, is_padded ? product(2, count / 2 + 1) : count);
  }
  operand.axes[shape->rank] = (Axis){"batch", shape->batch, NULL, stride};
  if (shape->layouts[side].is_given) follow_layout(&operand, shape, side);
  add_advice(&operand, shape, side, is_in_place);
  return operand;
}
