/* transform.h: carrying out one execution of a plan. */
#ifndef CUEMU_FFT_TRANSFORM_H
#define CUEMU_FFT_TRANSFORM_H
#include "libraries/fft/shape.h"

enum { WORK_AREA = 2, TRANSFORM_OPERANDS };

typedef struct {
  Shape shape;
  bool is_inverse;
  Operand operands[TRANSFORM_OPERANDS]; /* INPUT, OUTPUT and WORK_AREA */
} Transform;

/* It has no work area yet. */
Transform transform_new(const Shape *shape, void *input, void *output, int direction);
/* Without checks, for operands in cuemu's own memory. */
void transform_compute(const Transform *transform);
/* A RoutineBody, whose argument is a Transform. */
void transform_run(const void *given);

#endif
