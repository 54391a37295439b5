set(libdevice ${KILN_CUDA_TOOLKIT}/nvvm/libdevice/libdevice.10.bc)
option(KILN_LIBDEVICE_REQUIRED "Fail without libdevice, rather than build with no CUDA device" ON)
if(NOT EXISTS ${libdevice} AND NOT KILN_LIBDEVICE_REQUIRED)
    set(libdevice ${CMAKE_CURRENT_BINARY_DIR}/empty.bc)
    file(TOUCH ${libdevice})
elseif(NOT EXISTS ${libdevice})
    message(FATAL_ERROR "NVIDIA's math library ${libdevice} is missing. Run ./build.sh, which installs it, or set "
                        "KILN_CUDA_TOOLKIT to a CUDA toolkit or to a prefix with conda-forge's cuda-nvvm-tools.")
endif()

kiln_component(cuda gpu offload ir passes support)
file(GLOB codegen CONFIGURE_DEPENDS codegen/*.cpp)
target_sources(kiln_cuda PRIVATE ${codegen})
set_source_files_properties(codegen/math.cpp PROPERTIES
    COMPILE_DEFINITIONS KILN_LIBDEVICE="${libdevice}" OBJECT_DEPENDS ${libdevice})
