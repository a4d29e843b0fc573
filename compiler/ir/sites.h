/* sites.h: where in the source an instruction comes from, and the table of such places. */
#ifndef CUEMU_SITES_H
#define CUEMU_SITES_H
#include "compiler/compat/libraries.h"
#include "compiler/ir/ir.h"

/* The file is NULL if the instruction has no position. */
CuemuSite site_at(LLVMMetadataRef location);
/* A line of the file that a DIFile describes. */
CuemuSite site_in_file(LLVMMetadataRef file, unsigned line);
/* The position of the instruction in the user's own code: for inlined library code, that is the
 * user's call. If there is none, it is the instruction's own position. */
CuemuSite user_site_of(Value instruction);
/* Whether the instruction was written in a library, wherever it has been inlined. */
bool is_library_code(Value instruction);
/* Whether the location is in a library's file for which compat/libraries.c has that rule. */
bool location_has_rule(LLVMMetadataRef location, RuleKind kind);
/* A constant laid out as CuemuSite. */
Value site_constant(Module module, const CuemuSite *site);
/* Fails with a message that points at the user's line, as clang's do. */
_Noreturn void fail_at(Value instruction, const char *format, ...) PRINTF_LIKE(2);

typedef struct {
  GArray *sites;       /* of CuemuSite, from 1 */
  GHashTable *callers; /* the site of each inlined call, by its location */
} SiteTable;

/* From now on, the text of the user's files goes with their sites. */
void sites_embed_sources(void);
/* One of the user's files, as an earlier run of the compiler saw it. */
void sites_add_file(CuemuFile file);
/* It keeps the name that Python gave it, although the compiler runs in another folder. */
void sites_add_python_file(LLVMMetadataRef node);

SiteTable site_table_new(void);
/* Adds `copies` consecutive sites for the instruction. Returns the first. */
uint32_t site_add(SiteTable *table, Value instruction, unsigned copies);
/* Valid until the next site is added. */
static inline CuemuSite *site_entry(const SiteTable *table, uint32_t number) {
  return &g_array_index(table->sites, CuemuSite, number);
}

#endif
