/* suppress.h: findings that the user has chosen not to see.
 *
 * Each line of a suppression file is "KIND FILE[:LINE]", where KIND and FILE may hold '*'. */
#ifndef CUEMU_SUPPRESS_H
#define CUEMU_SUPPRESS_H
#include "abi/abi.h"
#include "base/kinds.h"

void suppressions_load(const char *path);
bool suppressions_match(FindingKind kind, const CuemuSite *site);

#endif
