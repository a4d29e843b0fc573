/* Each signal of a batch is transformed in a packed array of complex doubles, one dimension after
 * another. So results in single precision are rounded only once. */
#include "libraries/fft/transform.h"
#include "base/util.h"
#include "libraries/fft/line.h"
#include <stdlib.h>

typedef struct {
  const Transform *transform;
  int64_t signal;
  int64_t width, rows; /* of `values`, whose rows are halved if either side is real */
  Complex *values;
  Line lines[MAX_RANK];
} Work;

/* A row of the input or the output. */
typedef struct {
  char *start;
  int64_t count, step; /* the step is in bytes */
  bool is_double, is_real;
} Row;

static Row row_of(const Work *work, Side side, int64_t row) {
  const Shape *shape = &work->transform->shape;
  const Operand *operand = &work->transform->operands[side];
  const Axis *axes = operand->axes;
  int64_t offset = work->signal * axes[shape->rank].stride;
  for (int axis = 1; axis < shape->rank; row /= axes[axis++].count)
    offset += row % axes[axis].count * axes[axis].stride;
  return (Row){(char *)operand->start + offset * operand->element_size, axes[0].count,
               axes[0].count > 1 ? axes[0].stride * operand->element_size : 0,
               shape_is_double(shape), shape_is_real(shape, side)};
}

static void load(Complex *values, Row row) {
  for (int64_t i = 0; i < row.count; i++) {
    const void *at = row.start + i * row.step;
    if (row.is_double)
      values[i] = row.is_real ? *(const double *)at : *(const Complex *)at;
    else
      values[i] = row.is_real ? *(const float *)at : *(const float _Complex *)at;
  }
}

static void store(Row row, const Complex *values) {
  for (int64_t i = 0; i < row.count; i++) {
    void *at = row.start + i * row.step;
    if (row.is_double && row.is_real)
      *(double *)at = creal(values[i]);
    else if (row.is_double)
      *(Complex *)at = values[i];
    else if (row.is_real)
      *(float *)at = (float)creal(values[i]);
    else
      *(float _Complex *)at = (float _Complex)values[i];
  }
}

static void copy(Complex *to, int64_t to_step, const Complex *from, int64_t from_step,
                 int64_t count) {
  for (int64_t i = 0; i < count; i++) to[i * to_step] = from[i * from_step];
}

static void transform_outer_axes(Work *work) {
  int64_t step = work->width, total = work->width * work->rows;
  for (int axis = 1; axis < work->transform->shape.rank; axis++) {
    Line *line = &work->lines[axis];
    int64_t length = (int64_t)line->length;
    for (int64_t plane = 0; plane < total; plane += step * length)
      for (Complex *first = work->values + plane; first < work->values + plane + step; first++) {
        copy(line->values, 1, first, step, length);
        line_transform(line, work->transform->is_inverse);
        copy(first, step, line->values, 1, length);
      }
    step *= length;
  }
}

static void transform_to_complex(Work *work) {
  Line *line = &work->lines[0];
  for (int64_t row = 0; row < work->rows; row++) {
    load(line->values, row_of(work, INPUT, row));
    line_transform(line, work->transform->is_inverse);
    copy(work->values + row * work->width, 1, line->values, 1, work->width);
  }
  transform_outer_axes(work);
  for (int64_t row = 0; row < work->rows; row++)
    store(row_of(work, OUTPUT, row), work->values + row * work->width);
}

static void transform_to_real(Work *work) {
  Line *line = &work->lines[0];
  for (int64_t row = 0; row < work->rows; row++)
    load(work->values + row * work->width, row_of(work, INPUT, row));
  transform_outer_axes(work);
  if (work->transform->operands[INPUT].use == OPERAND_UPDATED)
    for (int64_t row = 0; row < work->rows; row++)
      store(row_of(work, INPUT, row), work->values + row * work->width);
  for (int64_t row = 0; row < work->rows; row++) {
    copy(line->values, 1, work->values + row * work->width, 1, work->width);
    for (size_t i = work->width; i < line->length; i++)
      line->values[i] = conj(line->values[line->length - i]);
    line_transform(line, true);
    store(row_of(work, OUTPUT, row), line->values);
  }
}

Transform transform_new(const Shape *shape, void *input, void *output, int direction) {
  Transform transform = {*shape,
                         direction == CUFFT_INVERSE,
                         {shape_operand(shape, INPUT, input, input == output),
                          shape_operand(shape, OUTPUT, output, input == output)}};
  /* A GPU transforms the outer dimensions where they are, which destroys the input. */
  if (shape_is_real(shape, OUTPUT) && shape->rank > 1)
    transform.operands[INPUT].use = OPERAND_UPDATED;
  return transform;
}

void transform_compute(const Transform *transform) {
  const Shape *shape = &transform->shape;
  bool is_to_real = shape_is_real(shape, OUTPUT);
  Work work = {transform, .width = transform->operands[is_to_real ? INPUT : OUTPUT].axes[0].count,
               .rows = shape_length(shape, 1) * shape_length(shape, 2)};
  work.values = emu_alloc(work.width * work.rows * sizeof(Complex));
  for (int axis = 0; axis < shape->rank; axis++)
    work.lines[axis] = line_new(shape_length(shape, axis));
  for (; work.signal < shape->batch; work.signal++)
    is_to_real ? transform_to_real(&work) : transform_to_complex(&work);
  for (int axis = 0; axis < shape->rank; axis++) line_free(&work.lines[axis]);
  free(work.values);
}

void transform_run(const void *given) {
  const Transform *transform = given;
  if (operands_use(transform->operands, TRANSFORM_OPERANDS)) transform_compute(transform);
}
