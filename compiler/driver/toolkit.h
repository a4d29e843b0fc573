/* toolkit.h: finding the user's copies of NVIDIA's header-only libraries. */
#ifndef CUEMU_TOOLKIT_H
#define CUEMU_TOOLKIT_H
#include <glib.h>
#include <stdbool.h>

/* Takes the folders that hold NVIDIA's or our own CUDA headers out of `folders`. */
void withdraw_toolkit_folders(GPtrArray *folders);
/* Makes clang search for CUB, Thrust, libcu++ and cuRAND, after our own headers. */
void add_nvidia_folders(GPtrArray *command);
/* Says what to install or what is not supported, if clang's `messages` miss a header or a name. */
void explain_what_is_missing(const char *messages);

#endif
