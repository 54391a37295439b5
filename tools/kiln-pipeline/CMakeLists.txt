if(KILN_SHADER_DEVICES)
    add_executable(kiln-pipeline main.cpp)
    kiln_use_llvm(kiln-pipeline)
    target_link_libraries(kiln-pipeline PRIVATE kiln_vulkan kiln_runtime)
    # glslang is looked for beside the program.
    set_target_properties(kiln-pipeline PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
endif()
