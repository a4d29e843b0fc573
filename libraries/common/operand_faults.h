/* operand_faults.h: the findings about an operand of the running routine. */
#ifndef CUEMU_LIBRARIES_OPERAND_FAULTS_H
#define CUEMU_LIBRARIES_OPERAND_FAULTS_H
#include "emu/memory/region.h"
#include "libraries/common/operand.h"

/* It points to the host's memory, or to none. */
void fault_operand_pointer(const Operand *operand);
void fault_operand_freed(const Operand *operand, Region *region);
void fault_operand_outside(const Operand *operand, Region *region);
void fault_operand_misaligned(const Operand *operand, Region *region, uint32_t alignment);
/* The element at `index` has `taint`. */
void fault_operand_uninitialised(const Operand *operand, Region *region,
                                 const int64_t index[MAX_AXES], Taint taint);
/* Some elements come twice, by the fault of `axis`. */
void fault_operand_repeats(const Operand *result, const Axis *axis);
void fault_operands_overlap(const Operand *result, const Operand *other);
/* Two results of a batch, of which the second starts `distance` bytes after the first. */
void fault_members_overlap(const Operand *member, const char *array_name, size_t first,
                           size_t second, size_t distance);

#endif
