/* pipeline.h: compiling the device side of a program. */
#ifndef CUEMU_DRIVER_PIPELINE_H
#define CUEMU_DRIVER_PIPELINE_H
#include "compiler/ir/program.h"

/* Consumes clang's device module. Returns a module for the CPU that holds all three engines, and
 * exports only UNIT_SYMBOL, a CuemuUnit. */
Module compile_device_code(Module module, DeviceOptions options);

#endif
