#include "compiler/compat/checks/checks.h"

void check_against_nvcc(const CheckedFile *file) {
  check_host_calls(file);
  check_variables(file);
  check_lambdas(file);
  check_instructions(file->device);
  check_device_runtime(file);
  check_redefinitions(file->device);
  check_redefinitions(file->host);
}
