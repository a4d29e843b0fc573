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

#endif
