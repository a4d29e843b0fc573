/* layout.h: adding statements in the style of the code around them. */
#ifndef CUEMU_LAYOUT_H
#define CUEMU_LAYOUT_H
#include "tools/fix/source/node.h"

/* `code` has a line for each statement, with LF between them. Braces are added where the statement
 * is the whole body of a branch or a loop. */
const Source *insert_before(const Node *statement, const char *code);
const Source *insert_after(const Node *statement, const char *code);
/* What follows a line end in `code` is indented already, if `is_indented`. */
const Source *replace_statement(const Node *statement, const char *code, bool is_indented);
/* These take the body of a branch, a loop or a function, with braces or without. */
const Source *insert_first(const Node *body, const char *code);
const Source *insert_last(const Node *body, const char *code);

/* What to put between statements that stand where this one does. */
char *separator_at(const Node *statement);
/* An `if` around `lines`, which begin with a line end and are indented as `beside` is. */
char *guarded_lines(const Node *beside, const char *condition, const char *lines);
char *negation_of(const Node *condition);

#endif
