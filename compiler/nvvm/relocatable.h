/* relocatable.h: device code that is linked while the program runs. See abi/module_file.h. */
#ifndef CUEMU_RELOCATABLE_H
#define CUEMU_RELOCATABLE_H
#include "compiler/ir/ir.h"

/* `device` is clang's, with its annotations. */
void write_relocatable(Module device, const char *output);
/* Links all parts of such a file. */
Module read_relocatable(const char *path);
/* Makes PTX of such a file, all of whose parts have to be libnvvm's. */
void write_listing(const char *path, const char *output);
/* For NVRTC: prints the symbol that each NAME_EXPRESSION variable points to, and deletes it. */
void print_named_symbols(Module device);

#endif
