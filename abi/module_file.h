/* module_file.h: the file that cuemu-nvcc writes for -fatbin, -cubin and -ptx.
 *
 * Programs pass such files around as strings, so it is text: a shared library in hexadecimal,
 * between two fixed comments. The library exports one CuemuUnit. */
#ifndef CUEMU_MODULE_FILE_H
#define CUEMU_MODULE_FILE_H

#define MODULE_FILE_START                                                                          \
  "// cuemu module, format 1: code for a CPU, not PTX. cuModuleLoad takes it.\n"
#define MODULE_FILE_END "\n// end\n"
#define MODULE_FILE_UNIT "cuemu_module_unit"

/* Relocatable code is text too: one or more parts of LLVM IR, each after a line that says who made
 * it. libnvvm's options follow on that line. Two such files in a row are again such a file.
 * `cuemu-nvcc -ltoir` writes one, and `cuemu-nvcc -cubin FILE.ltoir` makes a module of one. */
#define RELOCATABLE_START "// cuemu relocatable code, format 1: LLVM IR, not PTX.\n"
#define RELOCATABLE_PART "// from "
#define RELOCATABLE_CLANG "clang"
#define RELOCATABLE_NVVM "libnvvm"

/* A listing is PTX for people to read, with relocatable code in a comment at its end. It is taken
 * wherever that code is. `cuemu-nvcc -ptx FILE.ltoir` makes one of libnvvm's parts. */
#define LISTING_START "// cuemu: this PTX is from LLVM's NVPTX back end. NVIDIA's would differ."

/* NVRTC adds a variable with this name and a number from 0 for each name expression. */
#define NAME_EXPRESSION "cuemu_name_expression_"

#endif
