/* variables.h: how a function uses its variables. */
#ifndef CUEMU_VARIABLES_H
#define CUEMU_VARIABLES_H
#include "tools/fix/source/node.h"

/* Whether it is an assignment, plain or compound, an increment or a decrement. */
bool is_assignment(const Node *node);
bool has_side_effects(const Node *node);
/* The reference to `a` in `a[i].x`, `*a` or `&a[i]`. NULL if there is none. */
const Node *base_variable(const Node *expression);
/* The declaration within `scope` that a reference is to, or NULL. */
const Node *declaration_in(const Node *scope, const Node *reference);
/* Whether `scope` assigns to the variable, or lets something else do so. */
bool may_change_in(const Node *scope, const Node *reference);

/* These two follow values through the function's variables. They say yes if in doubt. */
bool may_differ_by_thread(const Node *expression);
bool may_differ_by_round(const Node *expression, const Node *loop);
/* Whether the threads of a block share out the rounds of the loop, as in a grid-stride loop. */
bool is_strided(const Node *loop);

/* `stem`, with a number if the file uses that word. */
char *unused_name(const Source *source, const char *stem);

#endif
