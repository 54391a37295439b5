file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(kiln_unit_tests ${sources})
kiln_use_llvm(kiln_unit_tests)
target_link_libraries(kiln_unit_tests PRIVATE kiln_cpu kiln_runtime GTest::gtest_main)
# Compiled kernels look for SLEEF beside the file that holds Kiln's code.
configure_file(${PROJECT_BINARY_DIR}/lib/libkiln_sleef.so libkiln_sleef.so COPYONLY)
add_test(NAME unit COMMAND kiln_unit_tests)
