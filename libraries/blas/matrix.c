#include "libraries/blas/matrix.h"
#include "base/util.h"
#include <stdlib.h>

Matrix matrix_of(const char *name, const void *start, cudaDataType type, Size rows, Size columns,
                 Size ld) {
  Operand operand = {
      name, start, type_size(type), OPERAND_READ,
      .axes = {{rows.name, rows.value, NULL, 1}, {columns.name, columns.value, ld.name, ld.value}}};
  operand.alignment = operand.element_size;
  return (Matrix){operand, .type = type};
}

Matrix element_of(const char *name, const void *start, cudaDataType type) {
  Size one = {"", 1};
  return matrix_of(name, start, type, one, one, (Size){NULL, 1});
}

Matrix vector_of(const char *name, const void *start, cudaDataType type, Size count,
                 Size increment) {
  Matrix vector = element_of(name, start, type);
  vector.is_reversed = increment.value < 0;
  int64_t stride = vector.is_reversed ? (int64_t)-(uint64_t)increment.value : increment.value;
  vector.operand.axes[ROW_AXIS] = (Axis){count.name, count.value, increment.name, stride};
  return vector;
}

Matrix matrix_new(cudaDataType type, int64_t rows, int64_t columns) {
  return matrix_of("", emu_alloc(larger(1, rows * columns * type_size(type))), type,
                   (Size){"", rows}, (Size){"", columns}, (Size){NULL, larger(1, rows)});
}

Matrix matrix_packed(const Matrix *matrix, cudaDataType type) {
  Matrix packed = matrix_new(type, matrix_rows(matrix), matrix_columns(matrix));
  EACH_ELEMENT(row, column, matrix)
  matrix_set(&packed, row, column, matrix_get(matrix, row, column));
  return packed;
}

void matrix_free(const Matrix *matrix) { free((void *)matrix->operand.start); }

Matrix matrix_under(Matrix matrix, cublasOperation_t operation) {
  matrix.is_transposed ^= operation != CUBLAS_OP_N;
  matrix.is_conjugated ^= operation == CUBLAS_OP_C && type_is_complex(matrix.type);
  return matrix;
}

Matrix matrix_folded(Matrix matrix, Structure structure, cublasFillMode_t stored) {
  matrix.structure = structure;
  matrix.operand.part = stored == CUBLAS_FILL_MODE_UPPER ? PART_UPPER : PART_LOWER;
  return matrix;
}

Matrix matrix_of_batch(Matrix batch, int64_t index) {
  Operand *operand = &batch.operand;
  if (operand->use && batch.array_name)
    operand->start = ((const void *const *)operand->start)[index];
  else if (operand->use)
    operand->start = (const char *)operand->start +
                     index * operand->axes[BATCH_AXIS].stride * operand->element_size;
  operand->axes[BATCH_AXIS] = (Axis){0};
  batch.array_name = NULL;
  return batch;
}

bool matrix_is_plain(const Matrix *matrix, cudaDataType type) {
  return matrix->type == type && matrix->structure == GENERAL && !matrix->is_transposed &&
         !matrix->is_reversed && matrix->operand.axes[ROW_AXIS].stride == 1;
}

static bool is_in_part(Part part, int64_t row, int64_t column) {
  switch (part) {
  case PART_UPPER: return row <= column;
  case PART_LOWER: return row >= column;
  case PART_ABOVE_DIAGONAL: return row < column;
  case PART_BELOW_DIAGONAL: return row > column;
  default: return true;
  }
}

bool matrix_stores(const Matrix *matrix, int64_t row, int64_t column) {
  return matrix->is_transposed ? is_in_part(matrix->operand.part, column, row)
                               : is_in_part(matrix->operand.part, row, column);
}

void *matrix_address(const Matrix *matrix, int64_t row, int64_t column) {
  const Axis *axes = matrix->operand.axes;
  int64_t down = matrix->is_transposed ? column : row,
          across = matrix->is_transposed ? row : column;
  if (matrix->is_reversed) down = axes[ROW_AXIS].count - 1 - down;
  int64_t offset = down * axes[ROW_AXIS].stride + across * axes[COLUMN_AXIS].stride;
  return (char *)matrix->operand.start + offset * matrix->operand.element_size;
}

/* The diagonal of a Hermitian matrix is real, whatever is stored there. */
static Number as_seen(const Matrix *matrix, int64_t row, int64_t column, Number value) {
  if (matrix->structure == HERMITIAN && row == column) return real_part(value);
  return matrix->is_conjugated ? conjugate(value) : value;
}

Number matrix_get(const Matrix *matrix, int64_t row, int64_t column) {
  if (matrix_stores(matrix, row, column))
    return as_seen(matrix, row, column,
                   number_load(matrix->type, matrix_address(matrix, row, column)));
  if (matrix->structure == TRIANGULAR) return row == column;
  Number mirrored = matrix_get(matrix, column, row);
  return matrix->structure == HERMITIAN ? conjugate(mirrored) : mirrored;
}

void matrix_set(const Matrix *matrix, int64_t row, int64_t column, Number value) {
  number_store(matrix->type, matrix_address(matrix, row, column),
               as_seen(matrix, row, column, value));
}

bool matrices_coincide(const Matrix *a, const Matrix *b) {
  for (int axis = 0; axis <= BATCH_AXIS; axis++) {
    const Axis *first = &a->operand.axes[axis], *second = &b->operand.axes[axis];
    if (first->count != second->count || (first->count > 1 && first->stride != second->stride))
      return false;
  }
  return a->operand.start == b->operand.start &&
         a->operand.element_size == b->operand.element_size &&
         a->is_transposed == b->is_transposed && a->is_reversed == b->is_reversed;
}
