/* host_operand.h: what a library reads or fills on the host, before its call returns. */
#ifndef CUEMU_LIBRARIES_HOST_OPERAND_H
#define CUEMU_LIBRARIES_HOST_OPERAND_H
#include <stddef.h>

/* Checks the write of `count` elements as one by the program's own host code. Returns how many of
 * them may be written; if that is fewer, the fault has been reported. */
size_t host_output_room(void *start, size_t count, size_t element_size);
/* The same for a read, which may race with a kernel. Returns where to read. */
const void *host_input(const void *start, size_t size);

#endif
