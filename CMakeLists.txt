cmake_minimum_required(VERSION 3.25)
project(Kiln LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
add_compile_options(-Wall -Wextra -Werror -ffunction-sections -fdata-sections)
add_link_options(-fuse-ld=lld-22 -Wl,--gc-sections -Wl,--build-id)

set(KILN_CUDA_TOOLKIT "" CACHE PATH "The prefix that holds libdevice, cuda.h, nvcc and ptxas")
set(KILN_SHADER_TOOLS ${PROJECT_SOURCE_DIR}/build/tools/shader CACHE PATH
    "The prefix that holds glslang and the headers of Vulkan and OpenCL")

include(cmake/sanitizers.cmake)
include(cmake/llvm.cmake)
include(cmake/components.cmake)
include(cmake/shader_tools.cmake)

# Each of these folders may be built alone, as the target that its CMakeLists.txt names.
file(GLOB folders CONFIGURE_DEPENDS src/*/CMakeLists.txt src/backends/*/CMakeLists.txt)
if(NOT CMAKE_CROSSCOMPILING)
    enable_testing()
    find_package(GTest REQUIRED)
    file(GLOB development_folders CONFIGURE_DEPENDS tools/*/CMakeLists.txt tests/*/CMakeLists.txt)
    list(APPEND folders ${development_folders})
endif()
# The folder that makes the precompiled header goes first.
list(PREPEND folders ${PROJECT_SOURCE_DIR}/src/support/CMakeLists.txt)
list(REMOVE_DUPLICATES folders)
foreach(folder IN LISTS folders)
    cmake_path(GET folder PARENT_PATH folder)
    add_subdirectory(${folder})
endforeach()
