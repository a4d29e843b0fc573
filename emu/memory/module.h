/* module.h: compiled device code, and the storage of its variables. */
#ifndef CUEMU_MODULE_H
#define CUEMU_MODULE_H
#include "abi/abi.h"

/* Gives the module's device variables their storage and initial values. Loading twice does nothing.
 */
void module_load(const CuemuModule *module);
/* These set variables back to their initial values: those of one loaded module, or of all. */
void module_reset(const CuemuModule *module);
void modules_reset(void);

/* By symbol, with `suffix` or else without. NULL if there is none. */
const CuemuKernel *module_kernel(const CuemuModule *module, const char *symbol, const char *suffix);
const CuemuVariable *module_variable(const CuemuModule *module, const char *symbol,
                                     const char *suffix);

/* The string, vtable or other constant of any module that `address` is in, or just past. */
const CuemuVariable *module_find_literal(const char *address);

#endif
