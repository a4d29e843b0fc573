/* cooperative_groups.h: groups of threads as objects. */
#ifndef _COOPERATIVE_GROUPS_H_
#define _COOPERATIVE_GROUPS_H_
#if defined(__cplusplus) && defined(__CUDA__)
#include "cuemu/groups/groups.h"
#include "cuemu/groups/partitions.h"
#include "cuemu/groups/tiles.h"
#endif
#endif
