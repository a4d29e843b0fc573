# lib/cuemu/toolkit has the shape of a CUDA Toolkit, for build systems; `cuemu env` points them at it.
# Its links are relative, so the tree can move.
set(toolkit ${CUEMU_SUPPORT}/toolkit)
file(MAKE_DIRECTORY ${toolkit}/bin ${toolkit}/lib64)
file(CREATE_LINK ../../../../bin/cuemu-nvcc ${toolkit}/bin/nvcc SYMBOLIC)
file(CREATE_LINK ../include ${toolkit}/include SYMBOLIC)
file(CREATE_LINK lib64 ${toolkit}/lib SYMBOLIC)
file(WRITE ${toolkit}/nvvm/libdevice/README "CMake knows a toolkit by this folder.\n")
function(stand_in command)
  foreach(name IN LISTS ARGN)
    configure_file(${PROJECT_SOURCE_DIR}/tools/toolkit/stand_in.sh ${toolkit}/bin/${name} @ONLY)
  endforeach()
endfunction()
stand_in(sanitize compute-sanitizer cuda-memcheck)
stand_in(ncu ncu nv-nsight-cu-cli)
stand_in(nsys nsys)
stand_in(nvprof nvprof)
stand_in(smi nvidia-smi)
stand_in(mps nvidia-cuda-mps-control)
configure_file(${PROJECT_SOURCE_DIR}/tools/toolkit/device_query.sh ${toolkit}/bin/__nvcc_device_query COPYONLY)
configure_file(${PROJECT_SOURCE_DIR}/tools/toolkit/debugger.sh ${toolkit}/bin/cuda-gdb COPYONLY)

# The libraries are linker scripts. All of them mean the shared runtime, so a process has only one.
set(runtime "INPUT(../../libcuemu.so)\nINPUT(../../libcuemu-openmp.a)\n")
# OpenMP is optional, so that name is a link to one of two scripts. The .deb sets it when installed.
file(CONFIGURE OUTPUT ${CUEMU_SUPPORT}/openmp.ld CONTENT "INPUT(AS_NEEDED(\"${CUEMU_LIBOMP}\"))\n")
file(CONFIGURE OUTPUT ${CUEMU_SUPPORT}/no-openmp.ld CONTENT "/* Empty: LLVM's OpenMP library is not installed. */\n")
if(EXISTS ${CUEMU_LIBOMP})
  file(CREATE_LINK openmp.ld ${CUEMU_SUPPORT}/libcuemu-openmp.a SYMBOLIC)
else()
  file(CREATE_LINK no-openmp.ld ${CUEMU_SUPPORT}/libcuemu-openmp.a SYMBOLIC)
endif()
foreach(name cudart.so cudart_static.a cudadevrt.a cuda.so culibos.a nvToolsExt.so)
  file(CONFIGURE OUTPUT ${toolkit}/lib64/lib${name} CONTENT "${runtime}")
endforeach()
# PyTorch's extensions link these. What they use of them is in the headers of pytorch/include/.
# PyTorch loads NVIDIA's libraries, so an extension may call those without linking them.
file(CONFIGURE OUTPUT ${toolkit}/lib64/libc10_cuda.so CONTENT "${runtime}")
file(CONFIGURE OUTPUT ${toolkit}/lib64/libtorch_cuda.so
     CONTENT "INPUT(AS_NEEDED(../../libcuemu-blas.so ../../libcuemu-fft.so ../../libcuemu-rand.so))\n")

# Projects name these even where they call none of it, as for cuRAND's device API.
# libraries/CMakeLists.txt writes the names of those that cuemu has.
foreach(name cusolver cusparse)
  file(CONFIGURE OUTPUT ${toolkit}/lib64/lib${name}.so CONTENT "/* Empty: cuemu does not support ${name}. */\n")
endforeach()
