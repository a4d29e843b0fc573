/* wording.h: the parts that explanations of many kinds are made of. */
#ifndef CUEMU_REPORT_WORDING_H
#define CUEMU_REPORT_WORDING_H
#include "emu/report/place.h"

/* " at line 12", or " at line 12 of tile.h" if that is not the file of `seen_from`. It is empty
 * unless the site is a line of the user's, so a sentence must read well without it. */
Phrase at_line(const CuemuSite *site, const Place *seen_from);
/* A kernel's name without its parameters. Any other name stays as it is. */
Phrase short_name(const char *name);
/* "the launch of fill at line 12", "the cudaMemcpy at line 9" or "the host". */
Phrase task_phrase(const TaskRecord *task, const Place *seen_from);
/* The numbers whose bits are set: "lane 3", "lanes 0 to 15" or "lanes 0, 2, 4 and 13 more". */
Phrase numbers_phrase(const char *noun, const uint32_t *bits, uint32_t count);

static inline const char *plural_s(uint64_t count) { return count == 1 ? "" : "s"; }

#endif
