/* device_link.h: relocatable device code (-rdc).
 *
 * An object carries its device code as bitcode, and its host code registers a symbol that only the
 * device link defines. That link joins the bitcode, and compiles it as one program. */
#ifndef CUEMU_DEVICE_LINK_H
#define CUEMU_DEVICE_LINK_H
#include "compiler/driver/options/flags.h"

/* Starts the name of a unit's symbol, for the linker's message when the device link was forgotten.
 */
#define UNIT_PREFIX "cuemu_needs_device_link_"

/* Puts the device's bitcode into the host's module. Returns the symbol to register. */
char *embed_device_code(Module host, Module device, DeviceOptions options);
/* Compiles what these objects and archives carry and no device link among them has compiled. The
 * module is NULL if there is nothing. */
Module link_device_code(const GPtrArray *files, DeviceOptions options);

#endif
