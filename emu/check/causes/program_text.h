/* program_text.h: questions about how the source is built, answered from abi/site_context.h.
 *
 * Sites and constructs are given by their numbers in `module`. 0 stands for none. */
#ifndef CUEMU_CHECK_CAUSES_PROGRAM_TEXT_H
#define CUEMU_CHECK_CAUSES_PROGRAM_TEXT_H
#include "emu/memory/object.h"

static inline const CuemuContext *context_at(const CuemuModule *module, uint32_t site) {
  return &module->sites[site].context;
}

/* The function that the site is in, after inlining. */
uint32_t function_around(const CuemuModule *module, uint32_t site);
bool construct_contains(const CuemuModule *module, uint32_t construct, uint32_t site);
/* The innermost construct with one of `traits`, or any if that is 0, that contains both sites. */
uint32_t construct_around(const CuemuModule *module, uint32_t a, uint32_t b, unsigned traits);
/* The outermost construct, from `construct` outwards, that only some threads of a block enter. One
 * with a barrier in it does not count, since all threads must have entered that. */
uint32_t divergent_construct(const CuemuModule *module, uint32_t construct);
/* The whole statement that `site` is a part of, directly within `construct`. */
uint32_t statement_within(const CuemuModule *module, uint32_t construct, uint32_t site);
/* `site`, or the inlined call that it is in, in the user's innermost function that also contains
 * `other`. */
uint32_t in_common_function(const CuemuModule *module, uint32_t site, uint32_t other);
/* The same in the user's innermost function. */
uint32_t in_users_code(const CuemuModule *module, uint32_t site);

/* Whether the site is one of the atomics that grid.sync() is made of. */
bool is_in_grid_barrier(const CuemuModule *module, const CuemuSite *site);

/* "thread 3", or "thread (3,1)" if `shape` has two dimensions. */
Phrase position_phrase(const char *noun, CuemuDim shape, uint64_t rank);
/* "line 12", or "line 12 of tile.h" if that is not the file of `seen_from`. */
Phrase line_phrase(const CuemuSite *site, const CuemuSite *seen_from);
/* "the loop at line 8", "the 'if' at line 9", or the line_phrase of any other site. */
Phrase statement_phrase(const CuemuSite *site, const CuemuSite *seen_from);
/* Whether the source shows no brace between a loop's keyword and a site in its body. */
bool lacks_braces(const CuemuSite *loop, const CuemuSite *body);
/* The subscript that an access has in the source, such as "row * width + x". Empty unless the line
 * shows just one for `array`. */
Phrase subscript_phrase(const CuemuSite *site, const char *array);

#endif
