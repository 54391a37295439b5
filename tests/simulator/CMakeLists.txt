# A stand-in for NVIDIA's driver library that interprets PTX. It serves tests only and is never shipped.
file(GLOB cuda_header ${KILN_CUDA_TOOLKIT}/targets/*/include/cuda.h)
if(NOT cuda_header)
    set(skipped "Skipping the PTX simulator: KILN_CUDA_TOOLKIT holds no cuda.h")
    message(STATUS ${skipped})
    add_custom_target(kiln_simulator COMMAND ${CMAKE_COMMAND} -E echo ${skipped})
    return()
endif()
list(GET cuda_header 0 cuda_header)
cmake_path(GET cuda_header PARENT_PATH cuda_include)

file(GLOB sources CONFIGURE_DEPENDS driver/*.cpp instructions/*.cpp machine/*.cpp ptx/*.cpp)
add_library(kiln_simulator SHARED ${sources})
target_include_directories(kiln_simulator PRIVATE .)
target_include_directories(kiln_simulator SYSTEM PUBLIC ${cuda_include})
target_precompile_headers(kiln_simulator PRIVATE
    <algorithm> <cmath> <condition_variable> <deque> <functional> <map> <memory> <optional> <span> <sstream> <thread>
    <unordered_map> <vector>)
target_compile_options(kiln_simulator PRIVATE
    -O2 -ffp-contract=off -fno-math-errno -fno-semantic-interposition -fpch-instantiate-templates)
# Its own thread may outlive a dlclose.
target_link_options(kiln_simulator PRIVATE
    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map LINKER:-z,nodelete LINKER:-z,defs)
set_target_properties(kiln_simulator PROPERTIES
    OUTPUT_NAME cuda SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/simulator)

# It runs where it is built, so it may use that machine's vector instructions for the lanes of a warp.
include(CheckCXXSourceRuns)
check_cxx_source_runs([[int main() { return !__builtin_cpu_supports("x86-64-v3"); }]] KILN_HOST_IS_X86_64_V3)
if(KILN_HOST_IS_X86_64_V3)
    target_compile_options(kiln_simulator PRIVATE -march=x86-64-v3)
endif()

set(nvcc ${KILN_CUDA_TOOLKIT}/bin/nvcc)
if(NOT EXISTS ${nvcc})
    message(STATUS "Skipping the PTX simulator's tests: KILN_CUDA_TOOLKIT holds no nvcc")
    return()
endif()

add_custom_command(OUTPUT kernels.ptx
    COMMAND ${nvcc} -ptx -arch=sm_80 -fmad=false -o kernels.ptx ${CMAKE_CURRENT_SOURCE_DIR}/tests/kernels.cu
    DEPENDS tests/kernels.cu tests/portable.h)
file(GLOB test_sources CONFIGURE_DEPENDS tests/*.cpp)
add_executable(kiln_simulator_tests ${test_sources} kernels.ptx)
target_link_libraries(kiln_simulator_tests PRIVATE kiln_simulator GTest::gtest_main)
target_precompile_headers(kiln_simulator_tests PRIVATE <gtest/gtest.h> <cuda.h>)
target_compile_options(kiln_simulator_tests PRIVATE -O0 -ffp-contract=off -fpch-instantiate-templates)
add_test(NAME simulator COMMAND kiln_simulator_tests)
