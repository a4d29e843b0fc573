/* nvcc_checks.h: running the checks of compiler/compat/ on a file that clang has taken. */
#ifndef CUEMU_NVCC_CHECKS_H
#define CUEMU_NVCC_CHECKS_H
#include "compiler/driver/frontend.h"

/* Warns of what nvcc would refuse, and exits if such warnings are errors. */
void run_nvcc_checks(const Invocation *invocation, const Job *job, Module host, Module device);

#endif
