/* A barrier between two accesses of one block.
 *
 * Every placement that leaves no race gives the same result: that of threads which run each
 * statement in step. So the place is a matter of style, and only the decision to add one is not. */
#include "tools/fix/repairs/repairs.h"

typedef struct {
  Attempt *attempt;
  BarrierScope scope;
  GPtrArray *frames; /* of one access */
  guint depth;       /* of the innermost frame whose call both accesses are in */
  const Node *early, *late;
  bool is_read_first, is_write_last;
} Race;

static bool same_place(const json_t *one, const json_t *other) {
  return strcmp(report_string(one, "path"), report_string(other, "path")) == 0 &&
         report_number(one, "line") == report_number(other, "line") &&
         report_number(one, "column") == report_number(other, "column");
}

static bool locate(Race *race) {
  const json_t *one = finding_site(race->attempt, 0), *other = finding_site(race->attempt, 1);
  g_autoptr(GPtrArray) frames = site_frames(other);
  race->frames = site_frames(one);
  while (race->depth + 1 < MIN(frames->len, race->frames->len) &&
         same_place(frames->pdata[race->depth], race->frames->pdata[race->depth]))
    race->depth++;
  const Node *a = syntax_of_site(race->attempt->revision, race->frames->pdata[race->depth]),
             *b = syntax_of_site(race->attempt->revision, frames->pdata[race->depth]);
  if (!a || !b || !common_ancestor(statement_of(a), statement_of(b))) return false;
  bool is_in_order = a->begin <= b->begin;
  race->early = is_in_order ? a : b;
  race->late = is_in_order ? b : a;
  race->is_read_first = site_is(is_in_order ? one : other, "read");
  race->is_write_last = site_is(is_in_order ? other : one, "write");
  return true;
}

/* A warp's barrier is tried where it stands first, since `if (t < 32)` keeps the warp whole. */
static bool offer_barrier(const Race *race, const Node *near, const Source *edited,
                          Promise promise) {
  Attempt *attempt = race->attempt;
  if (!edited) return false;
  if (race->scope == WARP_BARRIER && attempt->offer(attempt, edited, promise)) return true;
  bool may_diverge = node_enclosing(near, "IfStmt") || node_find(function_body(near), "ReturnStmt");
  const Source *hoisted = may_diverge ? hoist_added_barrier(near->source, edited) : edited;
  return (race->scope != WARP_BARRIER || hoisted != edited) &&
         attempt->offer(attempt, hoisted, promise);
}

static bool has_barrier(const Node *block, int begin, int end, BarrierScope scope) {
  for (int i = begin; i < end; i++)
    if (is_barrier(node_child(block, i), scope)) return true;
  return false;
}

/* If each round of a loop updates other cells in place, a later round reads what an earlier one
 * wrote. No barrier brings the old values back. */
static bool moves_through_array(const Node *write) {
  const Node *loop = node_enclosing(write, LOOPS), *target = update_around(write).target;
  return loop && (!target || may_differ_by_round(target, loop));
}

static bool may_leave(const Node *statement) {
  EACH_NODE(node, statement) {
    if (node_is(node, "ReturnStmt GotoStmt") ||
        (node_is(node, JUMPS) &&
         !node_contains(statement, node_enclosing(node, LOOPS " SwitchStmt"))))
      return true;
  }
  return false;
}

/* Whether the statement reads the array that `update` writes. */
static bool reads_target(const Node *statement, Update update) {
  const char *array = update.whole ? node_variable(base_variable(update.target)) : "";
  EACH_NODE(node, statement) {
    if (*array && strcmp(node_variable(node), array) == 0 &&
        base_variable(update_around(node).target) != node)
      return true;
  }
  return false;
}

/* The index of the statement to put the barrier before. It is late, so that one barrier serves
 * several writes, but before threads leave, and before the declarations that set up the reader. */
static int place_between(const Race *race, const Node *block, int first, int last) {
  int at = first;
  while (at < last && !may_leave(node_child(block, at)) &&
         !reads_target(node_child(block, at), update_around(race->early)))
    at++;
  while (at > first && node_is(node_child(block, at - 1), "DeclStmt") &&
         !node_find(node_child(block, at - 1), "ArraySubscriptExpr " CALLS))
    at--;
  return at;
}

/* A loop whose rounds build on each other, such as a reduction's, wants its barrier inside, even if
 * it has only one round with this input. */
static bool offer_in_earlier_loop(const Race *race, const Node *block) {
  const Node *loop = node_enclosing(race->early, LOOPS);
  Update update = update_around(race->early);
  if (!loop || loop->is_macro || !node_contains(block, loop) || is_strided(loop) || !update.value ||
      !reads_target(update.value, update) || may_differ_by_round(update.target, loop) ||
      !node_contains(loop_body(loop), update.whole))
    return false;
  const Node *body = loop_body(loop);
  return race->attempt->offer(race->attempt,
                              insert_last(body, barrier_near(update.whole, race->scope)), CURES);
}

static bool offer_between(const Race *race) {
  const Node *block = common_ancestor(race->early, race->late);
  if (!node_is(block, "CompoundStmt") || block->is_macro) return false;
  int at = node_index(child_holding(block, race->early)) + 1,
      last = node_index(child_holding(block, race->late));
  const Node *loop = node_enclosing(block, LOOPS);
  if (has_barrier(block, at, last, race->scope) ||
      (race->is_read_first && race->is_write_last && loop && is_strided(loop) &&
       moves_through_array(race->late)))
    return false;
  if (offer_in_earlier_loop(race, block)) return true;
  const Node *next = node_child(block, place_between(race, block, at, last));
  return offer_barrier(race, next, insert_before(next, barrier_near(next, race->scope)), MAY_HELP);
}

static bool rounds_are_apart(const Node *body, const Node *early, const Node *late,
                             BarrierScope scope) {
  if (!node_is(body, "CompoundStmt") || body->is_macro) return false;
  return has_barrier(body, 0, node_index(child_holding(body, early)), scope) ||
         has_barrier(body, node_index(child_holding(body, late)) + 1, (int)body->children->len,
                     scope);
}

static bool offer_in_loops(const Race *race, const Node *early, const Node *late, Promise promise) {
  for (const Node *loop = common_ancestor(early, late); (loop = node_enclosing(loop, LOOPS));) {
    const Node *body = loop_body(loop);
    if (loop->is_macro || !node_contains(body, early) || !node_contains(body, late)) continue;
    if (rounds_are_apart(body, early, late, race->scope)) return false;
    /* The end of the body is the usual place, but `continue` would pass it. */
    bool is_at_start = node_find(body, "ContinueStmt");
    char *barrier = barrier_near(is_at_start ? body : late, race->scope);
    const Source *edited = is_at_start ? insert_first(body, barrier) : insert_last(body, barrier);
    if (race->attempt->offer(race->attempt, edited, promise)) return true;
  }
  return false;
}

/* Between one round of a loop and the next. The loop may be in a caller. */
static bool offer_between_rounds(const Race *race, Promise promise) {
  if (offer_in_loops(race, race->early, race->late, promise)) return true;
  for (guint depth = race->depth; depth-- > 0;) {
    const Node *call = syntax_of_site(race->attempt->revision, race->frames->pdata[depth]);
    if (call && offer_in_loops(race, call, call, promise)) return true;
  }
  return false;
}

static bool offer_split(const Race *race) {
  Update update = update_around(statement_of(race->late));
  if (!update.value || moves_through_array(update.whole) ||
      !(node_contains(update.value, race->early) || node_contains(update.value, race->late)))
    return false;
  return offer_barrier(race, update.whole,
                       split_update(update, barrier_near(update.whole, race->scope)), CURES);
}

/* Two calls in one statement have no place between them, so the function waits before it writes. */
static bool offer_in_callee(const Race *race) {
  const json_t *site = finding_site_of(race->attempt, "write");
  const Node *write = site ? syntax_of_site(race->attempt->revision, site) : NULL;
  if (!write || race->early == race->late || function_body(write) == function_body(race->late))
    return false;
  const Node *statement = child_holding(function_body(write), write);
  return race->attempt->offer(
      race->attempt, insert_before(statement, barrier_near(statement, race->scope)), CURES);
}

static bool offer_barriers(Race *race, BarrierScope scope) {
  race->scope = scope;
  if (statement_of(race->early) != statement_of(race->late))
    return offer_between(race) || offer_between_rounds(race, MAY_HELP);
  /* The statement may race only with its own next round, and need not be split then. */
  return offer_between_rounds(race, CURES) || offer_in_callee(race) || offer_split(race) ||
         offer_between_rounds(race, MAY_HELP);
}

bool repair_with_barrier(Attempt *attempt) {
  static const char *const hopeless[] = {"several-writers", "needs-atomic",   "missing-fence",
                                         "slot-read-apart", "repeated-index", NULL};
  Race race = {.attempt = attempt};
  if (!is_race_of_threads(attempt)) return false;
  /* Only the blocks of a cluster can meet in shared memory. */
  bool is_in_cluster = !is_within_block(attempt) && finding_has(attempt, "kind", "shared-race");
  if (g_strv_contains(hopeless, report_string(attempt->finding, "cause")) ||
      (!is_in_cluster &&
       (!is_within_block(attempt) || finding_has(attempt, "cause", "across-blocks"))))
    return false;
  /* A barrier between two writes would only choose which value is lost. */
  if ((is_in_cluster || finding_has(attempt, "cause", "")) &&
      site_is(finding_site(attempt, 0), "write") && site_is(finding_site(attempt, 1), "write"))
    return false;
  if (!locate(&race)) return false;
  if (is_in_cluster) return offer_barriers(&race, CLUSTER_BARRIER);
  bool is_warp_first = finding_has(attempt, "cause", "warp-synchronous");
  return offer_barriers(&race, is_warp_first ? WARP_BARRIER : BLOCK_BARRIER) ||
         offer_barriers(&race, is_warp_first ? BLOCK_BARRIER : WARP_BARRIER);
}

/* A block must not end while the others of its cluster use its shared memory. */
bool repair_cluster_exit(Attempt *attempt) {
  if (!finding_has(attempt, "cause", "block-ends-early")) return false;
  g_autoptr(GPtrArray) frames = site_frames(finding_site(attempt, 0));
  const Node *access = syntax_of_site(attempt->revision, frames->pdata[0]);
  return access &&
         attempt->offer(attempt,
                        insert_last(function_body(access), barrier_near(access, CLUSTER_BARRIER)),
                        CURES);
}
