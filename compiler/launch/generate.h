/* generate.h: the host code that carries out launch lines. It goes at the end of the user's file,
 * where it sees that file's macros, types and static kernels, and uses cuemu/launch_line.h. */
#ifndef CUEMU_LAUNCH_GENERATE_H
#define CUEMU_LAUNCH_GENERATE_H
#include "compiler/launch/line.h"
#include "compiler/launch/outline.h"

#define LAUNCH_HEADER "cuemu/launch_line.h"
/* The function that is generated. It becomes `main` in the IR, since the file may have its own. */
#define LAUNCH_ENTRY "__cuemu_launch_main"

typedef struct {
  char *code;
  GPtrArray *defaults; /* of DefaultBuffer */
} Generated;

/* A buffer with default values that is passed to a kernel before any other kernel has had it. */
typedef struct {
  const LaunchLine *line;
  BufferText text;
  const KernelText *kernel;
  const Declarator *parameter;
} DefaultBuffer;

/* `printed` has the names that --print lists, and NULL for a --print without any. */
Generated generate_launches(const GPtrArray *statements, const GPtrArray *printed,
                            const Outline *outline);
/* The kernel that a launch means, if its name and its number of arguments decide that. */
const KernelText *kernel_of(const Statement *launch, const Outline *outline);

#endif
