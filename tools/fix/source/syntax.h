/* syntax.h: asking clang what stands at a place in a revision. */
#ifndef CUEMU_SYNTAX_H
#define CUEMU_SYNTAX_H
#include "tools/fix/source/node.h"

/* The innermost node there, short of the inside of a macro. NULL unless that is in a function's
 * body. Places in one function of one text give nodes of one tree. */
const Node *syntax_at(const Source *source, size_t offset);
/* The same for a site of a finding, or one of its callers. */
const Node *syntax_of_site(const Revision *revision, const json_t *site);

#endif
