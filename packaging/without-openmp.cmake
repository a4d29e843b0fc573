# Runs before cpack packs the .deb, which must work where LLVM's OpenMP library is not installed.
# Its postinst points the link at the library if it is there.
if(CPACK_GENERATOR STREQUAL DEB)
  file(CREATE_LINK no-openmp.ld ${CPACK_TEMPORARY_INSTALL_DIRECTORY}/usr/lib/cuemu/libcuemu-openmp.a SYMBOLIC)
endif()
