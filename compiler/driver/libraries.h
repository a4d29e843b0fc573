/* libraries.h: NVIDIA's libraries. Some are ours, some are the user's headers, and some we lack. */
#ifndef CUEMU_LIBRARIES_H
#define CUEMU_LIBRARIES_H
#include <glib.h>
#include <stdbool.h>

/* Whether -lNAME is for the linker. Warns of a library that is not supported. */
bool library_is_wanted(const char *name);

/* Takes the folders that hold NVIDIA's or our own CUDA headers out of `folders`. */
void withdraw_toolkit_folders(GPtrArray *folders);
/* Makes clang search for CUB, Thrust, libcu++ and cuRAND, after our own headers. */
void add_nvidia_folders(GPtrArray *command);
/* Says what to install or what is not supported, if clang's `messages` miss a header or a name. */
void explain_what_is_missing(const char *messages);

#endif
