/* shape.h: what a plan transforms, and where its elements lie. */
#ifndef CUEMU_FFT_SHAPE_H
#define CUEMU_FFT_SHAPE_H
#include "cufft.h"
#include "libraries/common/operand.h"

enum { MAX_RANK = 3 };

typedef enum { INPUT, OUTPUT } Side;

typedef struct {
  bool is_given;
  int64_t embed[MAX_RANK], stride, distance;
} Layout;

/* The arguments of a call that makes a plan. Dimensions are in its order: the outermost first. */
typedef struct {
  bool is_many; /* which decides the arguments' names */
  int rank;
  bool has_sizes;
  int64_t sizes[MAX_RANK], batch;
  Layout layouts[2];
  cufftType type;
} Shape;

cufftResult shape_validate(const Shape *shape);
cufftResult shape_check_direction(const Shape *shape, int direction);
/* The size of the complex side without gaps, which is also that of real rows with their padding. */
size_t shape_complex_bytes(const Shape *shape);
/* In bytes. */
size_t shape_work_size(const Shape *shape);

/* NULL if there is no such type. */
const char *fft_type_name(cufftType type);
bool shape_is_double(const Shape *shape);
bool shape_is_real(const Shape *shape, Side side);
/* The length of a dimension of the transform, counted from the innermost; 1 beyond its rank. */
int64_t shape_length(const Shape *shape, int axis);

/* The elements of one side. Axis `rank` is the batch. */
Operand shape_operand(const Shape *shape, Side side, void *start, bool is_in_place);

#endif
