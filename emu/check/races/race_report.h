/* race_report.h: deciding how grave a race is, and describing it. */
#ifndef CUEMU_CHECK_RACES_RACE_REPORT_H
#define CUEMU_CHECK_RACES_RACE_REPORT_H
#include "emu/check/races/access.h"

/* `earlier_writes` tells that the stamp is from a write cell. */
void report_race(const Access *access, Stamp earlier, bool earlier_writes, Order order);
/* At the end of a launch: reports the races whose severity depended on what else it would do. */
void races_decide(const TaskOrder *launch);

#endif
