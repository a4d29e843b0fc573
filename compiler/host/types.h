/* types.h: the types of kernels' parameters and of device variables, for `cuemu compare`.
 *
 * They are read from debug information, and kept as JSON in the section `cuemu_types`, which a
 * recording copies. docs/recording-format.md describes that JSON. */
#ifndef CUEMU_TYPES_H
#define CUEMU_TYPES_H
#include "compiler/ir/ir.h"

/* `device` is as clang made it with -g. Without `keep_debug`, only its line tables stay. */
void describe_types(Module device, Module host, bool keep_debug);

#endif
