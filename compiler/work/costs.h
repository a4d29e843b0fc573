/* costs.h: the instructions that nvcc makes of one operation for an H100, and their latency. The
 * figures come from benchmarks/timing/calibrate.cu. */
#ifndef CUEMU_WORK_COSTS_H
#define CUEMU_WORK_COSTS_H
#include "abi/work.h"
#include "compiler/ir/ir.h"

enum {
  ALU_CYCLES = 4,
  SHARED_CYCLES = 23,
  LOCAL_CYCLES = 33,
  BRANCH_CYCLES = 12,
  LOOP_CYCLES = 21,
};

static inline Effort integer_cost(float count) {
  return (Effort){{[WORK_INTEGER] = count, [WORK_CYCLES] = count * ALU_CYCLES}};
}

/* Of any instruction but an access, a phi and a terminator. `by_constant` says that its last
 * operand is a constant once loops are unrolled. */
Effort cost_of(Value instruction, bool by_constant);
/* What an integer division takes besides, for each divisor that is not a constant. */
Effort reciprocal_cost(void);
/* Whether it is only there to emulate something, or to inform the checks. */
bool is_emulation(Value instruction);

#endif
