/* objects.h: reading sections of object files, shared libraries and static archives. */
#ifndef CUEMU_IR_OBJECTS_H
#define CUEMU_IR_OBJECTS_H
#include <glib.h>

/* The contents of each section called `name` in the file, or in the members of an archive, as an
 * array of GBytes. It is empty for a file that holds no objects, such as a linker script. */
GPtrArray *read_sections(const char *path, const char *name);

#endif
