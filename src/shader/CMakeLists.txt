# WebAssembly's calling convention passes floats as they are and forms no vectors; no code is made for it.
set(library ${CMAKE_CURRENT_BINARY_DIR}/library.bc)
file(GLOB library_sources CONFIGURE_DEPENDS library/*)
add_custom_command(OUTPUT ${library} DEPENDS ${library_sources} VERBATIM
    COMMAND ${CMAKE_CXX_COMPILER} --target=wasm64 -std=c++20 -O2 -Wall -Wextra -Werror -ffreestanding -ffp-contract=off
        -fno-exceptions -fno-jump-tables -fno-vectorize -fno-slp-vectorize -mllvm -inline-threshold=10000
        -I ${PROJECT_SOURCE_DIR}/src -emit-llvm -c ${CMAKE_CURRENT_SOURCE_DIR}/library/library.cpp -o ${library})

kiln_component(shader gpu ir passes support)
set_source_files_properties(link_math.cpp PROPERTIES
    COMPILE_DEFINITIONS KILN_SHADER_LIBRARY="${library}" OBJECT_DEPENDS ${library})
