/* python.h: running a Python script with cuemu in place of the GPU. */
#ifndef CUEMU_TOOLS_PYTHON_H
#define CUEMU_TOOLS_PYTHON_H
#include <glib.h>
#include <stdbool.h>

bool is_python_script(const char *word);
/* NULL unless `program` names a script. Otherwise returns the interpreter, puts the script before
 * the `arguments`, and sets the environment in which every Python starts with cuemu imported. */
char *python_for(const GPtrArray *program, GPtrArray *arguments);

#endif
