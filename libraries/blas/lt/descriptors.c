#include "libraries/blas/lt/descriptors.h"
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

/* It only guides the search for an algorithm, and cuemu has just one. */
typedef struct {
  uint64_t workspace_size, implementations;
  uint32_t search_mode, reduction_schemes, alignments[4];
  float waves;
} LtPreference;

_Static_assert(sizeof(LtLayout) <= sizeof(cublasLtMatrixLayoutOpaque_t), "it has to fit");
_Static_assert(sizeof(LtOperation) <= sizeof(cublasLtMatmulDescOpaque_t), "it has to fit");
_Static_assert(sizeof(LtPreference) <= sizeof(cublasLtMatmulPreferenceOpaque_t), "it has to fit");

/* ---- Attributes ---- */

typedef struct {
  size_t offset, size; /* 0 bytes if there is no such attribute */
} Member;
#define MEMBER(Struct, member) {offsetof(Struct, member), sizeof((Struct){0}.member)}

#define LAYOUT(name, member) [CUBLASLT_MATRIX_LAYOUT_##name] = MEMBER(LtLayout, member)
static const Member layout_members[] = {LAYOUT(TYPE, type),
                                        LAYOUT(ORDER, order),
                                        LAYOUT(ROWS, rows),
                                        LAYOUT(COLS, columns),
                                        LAYOUT(LD, ld),
                                        LAYOUT(BATCH_COUNT, batch_count),
                                        LAYOUT(STRIDED_BATCH_OFFSET, batch_stride),
                                        LAYOUT(PLANE_OFFSET, plane_offset),
                                        LAYOUT(BATCH_MODE, batch_mode)};

#define OPERATION(name, member) [CUBLASLT_MATMUL_DESC_##name] = MEMBER(LtOperation, member)
static const Member operation_members[] = {OPERATION(COMPUTE_TYPE, compute_type),
                                           OPERATION(SCALE_TYPE, scale_type),
                                           OPERATION(POINTER_MODE, pointer_mode),
                                           OPERATION(TRANSA, transa),
                                           OPERATION(TRANSB, transb),
                                           OPERATION(TRANSC, transc),
                                           OPERATION(FILL_MODE, fill_mode),
                                           OPERATION(EPILOGUE, epilogue),
                                           OPERATION(BIAS_POINTER, bias),
                                           OPERATION(BIAS_BATCH_STRIDE, bias_stride),
                                           OPERATION(BIAS_DATA_TYPE, bias_type),
                                           OPERATION(EPILOGUE_AUX_POINTER, aux),
                                           OPERATION(EPILOGUE_AUX_LD, aux_ld),
                                           OPERATION(EPILOGUE_AUX_BATCH_STRIDE, aux_stride),
                                           OPERATION(EPILOGUE_AUX_DATA_TYPE, aux_type),
                                           OPERATION(ALPHA_VECTOR_BATCH_STRIDE, alpha_stride),
                                           OPERATION(SM_COUNT_TARGET, sm_count),
                                           OPERATION(FAST_ACCUM, is_fast),
                                           OPERATION(A_SCALE_POINTER, scaling[0]),
                                           OPERATION(B_SCALE_POINTER, scaling[1]),
                                           OPERATION(C_SCALE_POINTER, scaling[2]),
                                           OPERATION(D_SCALE_POINTER, scaling[3]),
                                           OPERATION(AMAX_D_POINTER, scaling[4]),
                                           OPERATION(EPILOGUE_AUX_SCALE_POINTER, scaling[5]),
                                           OPERATION(EPILOGUE_AUX_AMAX_POINTER, scaling[6])};

#define PREFERENCE(name, member) [CUBLASLT_MATMUL_PREF_##name] = MEMBER(LtPreference, member)
static const Member preference_members[] = {PREFERENCE(SEARCH_MODE, search_mode),
                                            PREFERENCE(MAX_WORKSPACE_BYTES, workspace_size),
                                            PREFERENCE(REDUCTION_SCHEME_MASK, reduction_schemes),
                                            PREFERENCE(MIN_ALIGNMENT_A_BYTES, alignments[0]),
                                            PREFERENCE(MIN_ALIGNMENT_B_BYTES, alignments[1]),
                                            PREFERENCE(MIN_ALIGNMENT_C_BYTES, alignments[2]),
                                            PREFERENCE(MIN_ALIGNMENT_D_BYTES, alignments[3]),
                                            PREFERENCE(MAX_WAVES_COUNT, waves),
                                            PREFERENCE(IMPL_MASK, implementations)};

static cublasStatus_t check_member(const void *descriptor, Member member, const void *value,
                                   size_t size) {
  REQUIRE_GIVEN(descriptor);
  REQUIRE_VALUE(member.size, "the descriptor has no such attribute");
  REQUIRE_GIVEN(value);
  REQUIRE_VALUE(size == member.size, "this attribute has %zu bytes, and not %zu", member.size,
                size);
  return CUBLAS_STATUS_SUCCESS;
}

static cublasStatus_t set(const char *name, void *descriptor, Member member, const void *value,
                          size_t size) {
  LIBRARY_SCOPE(name);
  TRY(check_member(descriptor, member, value, size));
  memcpy((char *)descriptor + member.offset, value, size);
  return CUBLAS_STATUS_SUCCESS;
}

/* With no room for the value, it tells only the size. */
static cublasStatus_t get(const char *name, const void *descriptor, Member member, void *value,
                          size_t size, size_t *written) {
  LIBRARY_SCOPE(name);
  TRY(size ? check_member(descriptor, member, value, size)
           : check_member(descriptor, member, written, member.size));
  if (size) memcpy(value, (const char *)descriptor + member.offset, size);
  if (written) *written = member.size;
  return CUBLAS_STATUS_SUCCESS;
}

#define FIND(members) ((unsigned)attribute < COUNT_OF(members) ? members[attribute] : (Member){0})
#define DESCRIPTOR(name, Attribute, members)                                                       \
  cublasStatus_t name##SetAttribute(name##_t descriptor, Attribute attribute, const void *value,   \
                                    size_t size) {                                                 \
    return set(__func__, descriptor, FIND(members), value, size);                                  \
  }                                                                                                \
  cublasStatus_t name##GetAttribute(name##_t descriptor, Attribute attribute, void *value,         \
                                    size_t size, size_t *written) {                                \
    return get(__func__, descriptor, FIND(members), value, size, written);                         \
  }                                                                                                \
  cublasStatus_t name##Destroy(name##_t descriptor) {                                              \
    LIBRARY_SCOPE(__func__);                                                                       \
    free(descriptor);                                                                              \
    return CUBLAS_STATUS_SUCCESS;                                                                  \
  }
DESCRIPTOR(cublasLtMatrixLayout, cublasLtMatrixLayoutAttribute_t, layout_members)
DESCRIPTOR(cublasLtMatmulDesc, cublasLtMatmulDescAttributes_t, operation_members)
DESCRIPTOR(cublasLtMatmulPreference, cublasLtMatmulPreferenceAttributes_t, preference_members)

/* ---- Making them ---- */

static cublasStatus_t initialise(const char *name, void *descriptor, size_t room, const void *value,
                                 size_t size) {
  LIBRARY_SCOPE(name);
  REQUIRE_GIVEN(descriptor);
  LIBRARY_REQUIRE(room >= size, CUBLAS_STATUS_ALLOC_FAILED, "the descriptor is too small");
  memcpy(descriptor, value, size);
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatrixLayoutInit_internal(cublasLtMatrixLayout_t layout, size_t size,
                                                 cudaDataType type, uint64_t rows, uint64_t columns,
                                                 int64_t ld) {
  LtLayout value = {type, CUBLASLT_ORDER_COL, (int64_t)rows, (int64_t)columns,
                    ld,   .batch_count = 1};
  return initialise(__func__, layout, size, &value, sizeof value);
}

cublasStatus_t cublasLtMatmulDescInit_internal(cublasLtMatmulDesc_t operation, size_t size,
                                               cublasComputeType_t compute, cudaDataType scale) {
  LtOperation value = {compute,
                       scale,
                       SAME_TYPE_AS_D,
                       SAME_TYPE_AS_D,
                       .fill_mode = CUBLAS_FILL_MODE_FULL,
                       .epilogue = CUBLASLT_EPILOGUE_DEFAULT};
  return initialise(__func__, operation, size, &value, sizeof value);
}

cublasStatus_t cublasLtMatmulPreferenceInit_internal(cublasLtMatmulPreference_t preference,
                                                     size_t size) {
  LtPreference value = {.implementations = UINT64_MAX,
                        .reduction_schemes = CUBLASLT_REDUCTION_SCHEME_MASK,
                        .alignments = {256, 256, 256, 256}};
  return initialise(__func__, preference, size, &value, sizeof value);
}

cublasStatus_t cublasLtMatrixLayoutCreate(cublasLtMatrixLayout_t *layout, cudaDataType type,
                                          uint64_t rows, uint64_t columns, int64_t ld) {
  LIBRARY_SCOPE(__func__);
  REQUIRE_GIVEN(layout);
  return cublasLtMatrixLayoutInit(*layout = emu_alloc(sizeof **layout), type, rows, columns, ld);
}

cublasStatus_t cublasLtMatmulDescCreate(cublasLtMatmulDesc_t *operation,
                                        cublasComputeType_t compute, cudaDataType scale) {
  LIBRARY_SCOPE(__func__);
  REQUIRE_GIVEN(operation);
  return cublasLtMatmulDescInit(*operation = emu_alloc(sizeof **operation), compute, scale);
}

cublasStatus_t cublasLtMatmulPreferenceCreate(cublasLtMatmulPreference_t *preference) {
  LIBRARY_SCOPE(__func__);
  REQUIRE_GIVEN(preference);
  return cublasLtMatmulPreferenceInit(*preference = emu_alloc(sizeof **preference));
}
