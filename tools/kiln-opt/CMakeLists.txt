add_executable(kiln-opt main.cpp)
kiln_use_llvm(kiln-opt)
target_link_libraries(kiln-opt PRIVATE kiln_cpu kiln_groups kiln_objects kiln_passes kiln_shader kiln_simd)
