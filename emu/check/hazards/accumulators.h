/* accumulators.h: the registers of a wgmma, which are undefined until its thread waits for it. */
#ifndef CUEMU_CHECK_HAZARDS_ACCUMULATORS_H
#define CUEMU_CHECK_HAZARDS_ACCUMULATORS_H
#include "emu/check/order/products.h"

/* The running thread issues a product. Calls of __cuemu_note_accumulator follow. */
void check_product(const ProductInputs *inputs);
/* Returns true, after a report, if the address is that of an accumulator in flight. */
bool check_accumulator_use(const char *address);
/* The running thread's products, if they would give another result when they read their shared
 * operands now. Else NULL. All their accumulators are live, and hold what was last computed. */
ProductQueue *check_disturbed_products(void);

#endif
