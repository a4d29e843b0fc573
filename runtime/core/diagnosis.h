/* diagnosis.h: the mistake behind a failed call, for the report that it gets if nobody checks. */
#ifndef CUEMU_RUNTIME_DIAGNOSIS_H
#define CUEMU_RUNTIME_DIAGNOSIS_H
#include "emu/report/finding.h"
#include "runtime/core/api.h"

typedef struct {
  Cause cause;
  char *explanation, *help;
  json_t *evidence; /* or NULL */
  Mistake mistake;  /* if it is not this call itself */
} Diagnosis;

/* As api_fail. It takes the diagnosis over. */
cudaError_t api_fail_because(int code, Diagnosis diagnosis, const char *format, ...) PRINTF_LIKE(3);

#endif
