/* views.h: the allocations behind a kernel's view table. See "Views" in abi/abi.h. */
#ifndef CUEMU_CHECK_VIEWS_H
#define CUEMU_CHECK_VIEWS_H
#include "emu/memory/region.h"

typedef struct {
  const CuemuViewTable *table;
  const CuemuModule *module;
  const char *parameters;
} ViewSource;

/* NULL if the view points to no allocation. */
Region *view_region(const ViewSource *source, uint32_t view);
/* Whether the launch cannot write the region, through any view or other pointer. */
bool view_is_only_read(const ViewSource *source, const Region *region);

#endif
