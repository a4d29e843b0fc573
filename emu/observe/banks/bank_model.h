/* bank_model.h: what one request costs on Hopper. docs/banks.md states the rules, and
 * tests/banks/ holds the measurements that they fit. */
#ifndef CUEMU_BANK_MODEL_H
#define CUEMU_BANK_MODEL_H
#include "emu/observe/banks/requests.h"

enum { BANKS = 32, BANK_BYTES = 4, SECTOR_BYTES = 32 };

typedef struct {
  uint32_t wavefronts, conflicts;
  uint32_t bytes;       /* that the banks deliver or take; lanes with one address count once */
  uint32_t worst_lanes; /* the group of lanes, served together, that takes the most wavefronts */
  uint32_t ways;        /* how many that is */
  uint32_t clashing;    /* the lanes whose bank has to deliver another word too */
} SharedCost;

SharedCost shared_cost(const WarpAccess *request);

/* A request mostly repeats the pattern of the last one at its site, at another address. So costs
 * are remembered. Zero is empty. */
enum { REMEMBERED_COSTS = 128 };

typedef struct {
  struct KnownCost {
    WarpAccess request;
    SharedCost shared;
    uint32_t sectors;
  } entries[REMEMBERED_COSTS];
} KnownCosts;

/* `variant` tells apart several requests that are derived from one. */
const struct KnownCost *known_cost(KnownCosts *known, const WarpAccess *request, uint32_t variant);

#endif
