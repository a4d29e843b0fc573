#include "libraries/blas/number.h"
#include "base/util.h"
#include "cuemu/rounding.h"
#include <math.h>

#define TYPE(type, size) [type] = {#type, size}
static const struct {
  const char *name;
  uint32_t size;
} types[] = {TYPE(CUDA_R_32F, 4),     TYPE(CUDA_R_64F, 8),    TYPE(CUDA_R_16F, 2),
             TYPE(CUDA_R_16BF, 2),    TYPE(CUDA_C_32F, 8),    TYPE(CUDA_C_64F, 16),
             TYPE(CUDA_R_8I, 1),      TYPE(CUDA_R_32I, 4),    TYPE(CUDA_R_64I, 8),
             TYPE(CUDA_C_8I, 0),      TYPE(CUDA_C_16F, 0),    TYPE(CUDA_C_16BF, 0),
             TYPE(CUDA_R_8F_E4M3, 0), TYPE(CUDA_R_8F_E5M2, 0)};

uint32_t type_size(cudaDataType type) {
  return (unsigned)type < COUNT_OF(types) ? types[type].size : 0;
}

const char *type_name(cudaDataType type) {
  return (unsigned)type < COUNT_OF(types) && types[type].name ? types[type].name : "another type";
}

bool type_is_complex(cudaDataType type) { return type == CUDA_C_32F || type == CUDA_C_64F; }

cudaDataType real_type(cudaDataType type) {
  return type == CUDA_C_32F ? CUDA_R_32F : type == CUDA_C_64F ? CUDA_R_64F : type;
}

cudaDataType working_type(cudaDataType type) {
  if (type == CUDA_R_32I) return CUDA_R_64F;
  return type_size(type) < sizeof(float) ? CUDA_R_32F : type;
}

Number number_load(cudaDataType type, const void *address) {
  const float *floats = address;
  const double *doubles = address;
  switch (type) {
  case CUDA_R_32F: return *floats;
  case CUDA_R_64F: return *doubles;
  case CUDA_C_32F: return __builtin_complex((double)floats[0], (double)floats[1]);
  case CUDA_C_64F: return __builtin_complex(doubles[0], doubles[1]);
  case CUDA_R_16F: return __cuemu_half_to_float(*(const uint16_t *)address);
  case CUDA_R_16BF: return __cuemu_bfloat16_to_float(*(const uint16_t *)address);
  case CUDA_R_8I: return *(const int8_t *)address;
  case CUDA_R_32I: return *(const int32_t *)address;
  default: return (double)*(const int64_t *)address;
  }
}

void number_store(cudaDataType type, void *address, Number value) {
  double real = real_part(value), *doubles = address;
  float *floats = address;
  switch (type) {
  case CUDA_C_32F: floats[1] = (float)imaginary_part(value); /* fall through */
  case CUDA_R_32F: *floats = (float)real; break;
  case CUDA_C_64F: doubles[1] = imaginary_part(value); /* fall through */
  case CUDA_R_64F: *doubles = real; break;
  case CUDA_R_16F: *(uint16_t *)address = __cuemu_float_to_half((float)real); break;
  case CUDA_R_16BF: *(uint16_t *)address = __cuemu_float_to_bfloat16((float)real); break;
  case CUDA_R_32I: *(uint32_t *)address = (uint32_t)llrint(real); break;
  default: *(int64_t *)address = llrint(real);
  }
}
