/* expressions.h: a function's instructions as they would be after nvcc's optimiser, which is not
 * run.
 *
 * Each value becomes an expression. Equal expressions are one, an expression lives in the outermost
 * loop in which it changes, and what unrolling makes constant costs nothing. An integer or a
 * pointer also has a *base*: itself without the constant that an access could add for nothing. */
#ifndef CUEMU_WORK_EXPRESSIONS_H
#define CUEMU_WORK_EXPRESSIONS_H
#include "abi/work.h"
#include "compiler/model/unrolling.h"

enum { MOST_INPUTS = 3 };

typedef enum {
  ROLE_PLAIN,
  ROLE_CONSTANT, /* it may still differ between the copies of an unrolled loop's body */
  ROLE_SUM,      /* of integers; one instruction can do a product too */
  ROLE_PRODUCT,
  ROLE_WIDENING, /* from a half to a float */
  ROLE_CARRIED,  /* from one round of a loop to the next */
  ROLE_GLOBAL_LOAD,
  ROLE_GLOBAL_STORE,
  ROLE_SHARED_LOAD,
  ROLE_SHARED_STORE,
  ROLE_BRANCH,
  ROLE_BARRIER /* nothing is moved across it */
} Role;

/* A point in a chain of instructions that wait for each other. */
typedef struct {
  float cycles, waits;
} Delay;

typedef struct Expression {
  Role role;
  Effort cost;
  float share; /* of the rounds of a partly unrolled loop in which it is computed */
  const FlowNode *written_in, *home;
  struct Expression *inputs[MOST_INPUTS];
  struct Expression *next_round; /* of a carried value */
  uint64_t hash;
  unsigned users;
  bool may_wrap;      /* a load with an unsigned index, whose address has to be computed in full */
  bool is_restricted; /* a load that no store can affect */
  Delay ready, since_carried; /* for chains.c */
} Expression;

typedef struct {
  Outline outline;
  GPtrArray *all;            /* each after its inputs, and in the order of the outline's nodes */
  GHashTable *exact, *bases; /* by value */
  GHashTable *by_hash;
  GHashTable *last_stored; /* by local variable */
  const FlowNode *node;    /* that is being read */
} Expressions;

/* expressions.c. Those that nothing needs are left with no users. */
void expressions_read(Expressions *code);
/* The one successor that the block can have; NULL if it has to choose, or has none. */
BasicBlock only_successor(BasicBlock block);

/* pool.c */
Expressions expressions_new(const Program *program, Value function);
void expressions_free(Expressions *code);
/* An expression that stays in the current block, and equals no other. */
Expression *add_fixed(Expressions *code, Expression model);
/* One that depends only on its inputs and on `model.hash`, so that it may be shared and hoisted. */
Expression *add_pure(Expressions *code, Expression model);
Expression *exact_of(Expressions *code, Value value);
/* NULL if the value is a constant. */
Expression *base_of(Expressions *code, Value value);
static inline bool is_constant(const Expression *expression) {
  return !expression || expression->role == ROLE_CONSTANT;
}

/* accesses.c: reads a load, a store, a copy or an atomic. False for any other instruction. */
bool read_access(Expressions *code, Value instruction);

/* chains.c: sets the cycles and the waits of each block, whose index is its node's order. */
void add_chains(const Expressions *code, Effort *blocks);

#endif
