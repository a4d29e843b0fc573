/* mbarrier.h: the state of PTX's mbarrier, in its 64 bits.
 *
 *      63 .. 41        40      39 .. 20     19 .. 0
 *    bytes to come   parity    expected     pending                                              */
#ifndef CUEMU_ABI_MBARRIER_H
#define CUEMU_ABI_MBARRIER_H

enum { EXPECTED_SHIFT = 20, PARITY_SHIFT = 40, BYTES_SHIFT = 41, COUNT_MASK = (1 << 20) - 1 };

#endif
