# A libFuzzer program for each parser of ours. corpus/NAME holds its seeds, and every input that once
# broke it.
function(add_fuzzer name)
  list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/)
  add_executable(fuzz-${name} ${name}.c fail.c ${ARGN} ${PROJECT_SOURCE_DIR}/base/util.c)
  target_compile_options(fuzz-${name} PRIVATE -fsanitize=fuzzer)
  target_link_options(fuzz-${name} PRIVATE -fsanitize=fuzzer)
  target_link_libraries(fuzz-${name} PRIVATE PkgConfig::GLIB PkgConfig::JANSSON PkgConfig::FUZZED_COMPRESSION m)
  set_target_properties(fuzz-${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
endfunction()

pkg_check_modules(FUZZED_COMPRESSION REQUIRED IMPORTED_TARGET libzstd zlib)
add_fuzzer(dialect base/cache/includes.c compiler/compat/dialect.c compiler/compat/tokens.c)
add_fuzzer(options base/options.c base/kinds.c)
add_fuzzer(ptx compiler/ptx/parse.c)

file(GLOB comparison CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/tools/recording/*.c
     ${PROJECT_SOURCE_DIR}/tools/diff/*.c ${PROJECT_SOURCE_DIR}/tools/compare/*.c)
list(FILTER comparison EXCLUDE REGEX "/live\\.c$") # it runs programs
add_fuzzer(recording ${comparison} tools/common/request.c base/options.c base/kinds.c base/output.c base/text.c
           base/formats/report_file.c base/formats/report_sarif.c base/formats/report_summary.c base/formats/report_text.c)
