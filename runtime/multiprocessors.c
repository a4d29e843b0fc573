/* What PTX's %nsmid reads. */
#include "runtime/device.h"

unsigned __cuemu_multiprocessors(void);
unsigned __cuemu_multiprocessors(void) { return (unsigned)device_multiprocessors(); }
