/* architectures.h: the GPU architectures that -arch and -gencode name. 90 stands for sm_90. */
#ifndef CUEMU_ARCHITECTURES_H
#define CUEMU_ARCHITECTURES_H
#include "compiler/driver/options/flags.h"

/* Sets the invocation's `architecture`, `architecture_list` and `has_specific_features`. */
void choose_architecture(Invocation *invocation);
/* Prints the architectures of current nvcc, each after `prefix`. */
void print_architectures(const char *prefix);

#endif
