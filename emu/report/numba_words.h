/* numba_words.h: advice for a Numba kernel has to name what Python has. */
#ifndef CUEMU_REPORT_NUMBA_WORDS_H
#define CUEMU_REPORT_NUMBA_WORDS_H
#include "emu/report/finding.h"

/* One of the finding's texts as JSON, with Numba's names in place of C++'s if its kernel is Python.
 * `text` may be NULL. */
json_t *in_kernels_language(const Finding *finding, const char *text);

#endif
