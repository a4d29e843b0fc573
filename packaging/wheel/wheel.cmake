# What pip's build adds to the installed tree, which becomes site-packages/_cuemu/.
option(CUEMU_BUNDLE "Put clang and the libraries that cuemu needs into the wheel" OFF)

install(FILES ${CMAKE_CURRENT_LIST_DIR}/commands.py DESTINATION . RENAME __init__.py)
install(FILES ${CMAKE_CURRENT_LIST_DIR}/importer.py DESTINATION ${SKBUILD_PLATLIB_DIR} RENAME cuemu.py)
install(SCRIPT ${CMAKE_CURRENT_LIST_DIR}/without-links.cmake)

if(CUEMU_BUNDLE)
  find_program(CUEMU_PATCHELF patchelf NO_CACHE REQUIRED)
  find_program(CUEMU_DPKG_QUERY dpkg-query NO_CACHE)
  if(NOT CUEMU_DPKG_QUERY)
    message(FATAL_ERROR "CUEMU_BUNDLE takes the libraries and their licences from Debian's or Ubuntu's packages")
  endif()
  execute_process(COMMAND ${CUEMU_CLANG} -print-resource-dir OUTPUT_VARIABLE resources
                  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  install(CODE "
    set(patchelf \"${CUEMU_PATCHELF}\")
    set(clang \"${CUEMU_CLANG}\")
    set(resources \"${resources}\")
    set(built_in \"${CUEMU_JANSSON_ARCHIVE};${EIGEN_INCLUDE_DIRS}\")")
  install(SCRIPT ${CMAKE_CURRENT_LIST_DIR}/bundle.cmake)
endif()
