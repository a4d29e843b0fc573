/* object.h: what texture objects and texture references share. */
#ifndef CUEMU_RUNTIME_TEXTURE_OBJECT_H
#define CUEMU_RUNTIME_TEXTURE_OBJECT_H
#include "runtime/core/api.h"

/* As cudaCreateTextureObject, but memory may start at any texel. */
cudaError_t texture_object_create(cudaTextureObject_t *handle, const cudaResourceDesc *resource,
                                  const cudaTextureDesc *sampling);
/* Checks that `start` has the alignment that a GPU requires. */
cudaError_t texture_check_start(const void *start);

#endif
