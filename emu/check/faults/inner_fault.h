/* inner_fault.h: accesses to valid memory that the program's declarations do not allow. */
#ifndef CUEMU_CHECK_FAULTS_INNER_FAULT_H
#define CUEMU_CHECK_FAULTS_INNER_FAULT_H
#include "abi/subscripts.h"
#include "emu/report/finding.h"

/* `index` leaves its row or its member, and reaches `element`, which is still within the object. */
typedef struct {
  const CuemuSubscript *subscript;
  int64_t index;
  const Object *object;
  const char *element;
  const CuemuSite *written_at; /* of the subscript; NULL if it is on the line of the access */
  bool is_returned;            /* the element is returned, and the caller accesses it */
  bool is_axis;                /* of a Python array; only the subscript's length is known */
  uint32_t axis;
} SubscriptFault;

void fault_subscript(Place place, const SubscriptFault *fault);
void fault_ended_scope(Place place, const CuemuVariable *local, const CuemuSite *declaration,
                       uint64_t size);

#endif
