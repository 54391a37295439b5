# The Vulkan and OpenCL back ends under drivers that misbehave. They need ./build.sh software, so ctest leaves them out.
if(NOT KILN_SHADER_DEVICES)
    return()
endif()
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(kiln-driver-tests ${sources})
kiln_use_llvm(kiln-driver-tests)
target_link_libraries(kiln-driver-tests PRIVATE kiln_runtime GTest::gmock_main)
# glslang is looked for beside the program.
set_target_properties(kiln-driver-tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
