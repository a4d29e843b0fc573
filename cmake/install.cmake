# The installed tree is the build's bin/ and lib/cuemu/. Its parts find each other by relative paths,
# so it can be moved.
install(TARGETS cuemu cuemu-nvcc RUNTIME DESTINATION bin)
set_target_properties(cuemu cuemu-nvcc PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
list(JOIN CUEMU_LINKED_FOLDERS "|" linked)
string(REGEX REPLACE "[a-z]+/" "" linked "${linked}")
install(DIRECTORY ${CUEMU_SUPPORT} DESTINATION lib USE_SOURCE_PERMISSIONS REGEX "/lib/cuemu/(${linked})$" EXCLUDE)
install(DIRECTORY ${CUEMU_LINKED_FOLDERS} DESTINATION lib/cuemu PATTERN __pycache__ EXCLUDE)
install(DIRECTORY docs samples DESTINATION share/doc/cuemu USE_SOURCE_PERMISSIONS)
install(FILES README.md DESTINATION share/doc/cuemu)
install(FILES LICENSE DESTINATION share/doc/cuemu RENAME copyright)
install(FILES packaging/completion.bash DESTINATION share/bash-completion/completions RENAME cuemu)

include(CMakePackageConfigHelpers)
write_basic_package_version_file(cuemu-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES packaging/cuemu-config.cmake packaging/cuemu-functions.cmake ${PROJECT_BINARY_DIR}/cuemu-config-version.cmake
        DESTINATION lib/cmake/cuemu)
configure_file(packaging/cuemu.pc.in cuemu.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/cuemu.pc DESTINATION lib/pkgconfig)

# The manual pages are made from --help, so that they cannot fall behind.
if(NOT CMAKE_CROSSCOMPILING)
  set(pages ${PROJECT_BINARY_DIR}/man/cuemu.1 ${PROJECT_BINARY_DIR}/man/cuemu-nvcc.1)
  add_custom_command(
    OUTPUT ${pages}
    COMMAND sh ${PROJECT_SOURCE_DIR}/packaging/man-pages.sh ${PROJECT_BINARY_DIR}/bin ${PROJECT_BINARY_DIR}/man
    DEPENDS cuemu cuemu-nvcc packaging/man-pages.sh
    VERBATIM)
  add_custom_target(cuemu-man ALL DEPENDS ${pages})
  install(FILES ${pages} DESTINATION share/man/man1)
endif()

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB TGZ)
  set(CPACK_STRIP_FILES ON)
  set(CPACK_PACKAGE_CONTACT "The cuemu project")
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION devel)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  # Beyond the libraries: clang and its C++ headers, and what kernels in plain C and cuBLAS link.
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "clang-${LLVM_major}, gcc, libffi-dev, libdw-dev, libopenblas-dev")
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS gdb)
  # Not recommended, since apt would install that, and remove another version's to make room.
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS libomp-${LLVM_major}-dev)
  foreach(name postinst triggers)
    configure_file(packaging/debian/${name}.in debian/${name} @ONLY)
    list(APPEND CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_BINARY_DIR}/debian/${name})
  endforeach()
  set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
  set(CPACK_PRE_BUILD_SCRIPTS ${PROJECT_SOURCE_DIR}/packaging/without-openmp.cmake)
  include(CPack)
endif()
