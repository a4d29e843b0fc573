/* checks.h: looking in clang's unoptimised IR for what current nvcc would refuse.
 *
 * The IR holds only what survived the preprocessor, with every overload resolved. Where it lacks a
 * fact, a check reads the declaration's text, and stays silent if a macro could hide the answer.
 * Only the user's own code is judged. */
#ifndef CUEMU_COMPAT_CHECKS_H
#define CUEMU_COMPAT_CHECKS_H
#include "compiler/compat/refusals.h"
#include "compiler/ir/ir.h"

typedef struct {
  Module host, device;
  const GPtrArray *texts; /* of char: the file and the user's headers */
  bool extended_lambdas, relaxed_constexpr, relocatable;
} CheckedFile;

/* Runs every check below but that of the architecture. */
void check_against_nvcc(const CheckedFile *file);

void check_host_calls(const CheckedFile *file);
void check_variables(const CheckedFile *file);
void check_lambdas(const CheckedFile *file);
void check_instructions(Module device);
void check_device_runtime(const CheckedFile *file);
void check_redefinitions(Module module);

/* An architecture as a number: 80 for sm_80. */
typedef struct {
  unsigned number;
  bool has_specific_features; /* sm_90a */
  bool is_default;            /* the command line names none */
} Architecture;

bool exceeds_architecture(Module device, Architecture target);
void check_architecture(Module device, Architecture target);

#endif
