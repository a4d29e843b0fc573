/* What PTX's %nsmid reads. */
#include "runtime/core/device.h"

unsigned __cuemu_multiprocessors(void);
unsigned __cuemu_multiprocessors(void) { return (unsigned)device_multiprocessors(); }
