/* repairs.h: the kinds of repair. Each looks at one finding, and offers edits for it, the likeliest
 * first. It offers only what the program's text already implies: a trial run can show that an edit
 * leaves no error, but not that the answer is the one that was meant. */
#ifndef CUEMU_REPAIRS_H
#define CUEMU_REPAIRS_H
#include "tools/common/files.h"
#include "tools/fix/source/layout.h"
#include "tools/fix/source/lines.h"
#include "tools/fix/source/syntax.h"
#include "tools/fix/source/variables.h"
#include <string.h>

typedef enum {
  CURES,        /* the edit counts only if the finding goes away */
  CURES_KERNEL, /* and every other of its kind in that kernel */
  MAY_HELP      /* the finding may need another edit too, as in a loop that lacks two barriers */
} Promise;

typedef struct Attempt {
  const Revision *revision;
  const json_t *finding;
  /* Builds and runs the edit, which may be NULL. Returns true if the finding is gone. */
  bool (*offer)(struct Attempt *attempt, const Source *edited, Promise promise);
} Attempt;

/* Each returns true once an offer has. */
bool repair_dynamic_size(Attempt *attempt);
bool repair_opt_in(Attempt *attempt);
bool repair_divergent_barrier(Attempt *attempt);
bool repair_with_atomic(Attempt *attempt);
bool repair_with_barrier(Attempt *attempt);
bool repair_cluster_exit(Attempt *attempt);
bool repair_with_fence(Attempt *attempt);
bool repair_by_clearing(Attempt *attempt);
bool repair_with_wait(Attempt *attempt);

/* ---- findings.c ---- */

static inline bool finding_has(const Attempt *attempt, const char *key, const char *value) {
  return strcmp(report_string(attempt->finding, key), value) == 0;
}
static inline const json_t *finding_site(const Attempt *attempt, size_t index) {
  return json_array_get(json_object_get(attempt->finding, "sites"), index);
}
static inline bool site_is(const json_t *site, const char *access) {
  return strcmp(report_string(site, "access"), access) == 0;
}
/* The first site with that access, or NULL. */
const json_t *finding_site_of(const Attempt *attempt, const char *access);
/* A shared or a global one. */
bool is_race_of_threads(const Attempt *attempt);
bool is_within_block(const Attempt *attempt);
/* The site's callers from the outermost, and then the site. */
GPtrArray *site_frames(const json_t *site);

/* ---- barrier_calls.c ---- */

typedef enum { WARP_BARRIER, BLOCK_BARRIER, CLUSTER_BARRIER } BarrierScope;

/* A barrier is one for the narrower scopes too. */
bool is_barrier(const Node *statement, BarrierScope scope);
/* An optional statement, spelled as the function spells its barriers. */
char *barrier_near(const Node *node, BarrierScope scope);

/* ---- hoisting.c ---- */

/* Moves the barrier that `edited` has and `before` has not out of the code that only some
 * threads run, as far as that is possible. */
const Source *hoist_added_barrier(const Source *before, const Source *edited);

/* ---- updates.c ---- */

/* An expression that assigns to `target`. */
typedef struct {
  const Node *whole, *target;
  const Node *value; /* NULL for ++ and -- */
  const char *symbol;
} Update;

/* The innermost one around the node. `whole` is NULL if there is none. */
Update update_around(const Node *node);
/* For `x += v`, `x++`, `x = x + v` and the like, the operator without '=' and the text of `v`. */
bool update_as_operation(Update update, const char **symbol, char **operand);
/* Puts `barrier` between the reads of the statement and its write. */
const Source *split_update(Update update, const char *barrier);

/* ---- host_calls.c ---- */

/* The launches of the kernel that a site is in. */
GPtrArray *launches_of(const Revision *revision, const json_t *site);
/* The grid, the block, the dynamic size or the stream, counted from 0. NULL if it is left out. */
const Node *launch_setting(const Node *launch, int index);
/* The texts of the arguments, also where the call stands in a macro's. NULL if they are hidden. */
GPtrArray *call_arguments(const Node *call);
/* A statement that makes the call, in the macro that the file checks such calls with. */
char *checked_call(const Node *near, const char *call);

#endif
