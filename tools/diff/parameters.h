/* parameters.h: the values that a kernel was launched with. */
#ifndef CUEMU_DIFF_PARAMETERS_H
#define CUEMU_DIFF_PARAMETERS_H
#include "tools/recording/types.h"

/* These take a "kernel" record. One from an old toolkit has no parameters. */
size_t parameter_count(const json_t *kernel);
const char *parameter_name(const json_t *kernel, size_t at);
GByteArray *parameter_bytes(const json_t *kernel, size_t at);
/* NULL if it is not known. */
const Type *parameter_type(const Types *types, const json_t *kernel, size_t at);

/* The first number among the parameters that differs, as its "element" and its two "values"; an
 * empty object if their sizes do; else NULL. Addresses don't count. */
json_t *unequal_parameter(const Types *types, const json_t *ours, const json_t *theirs);

#endif
