file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(kiln_unit_tests ${sources})
kiln_use_llvm(kiln_unit_tests)
# Only the tests compile for another architecture.
llvm_map_components_to_libnames(arm_libraries AArch64CodeGen AArch64Desc AArch64Info)
target_link_libraries(kiln_unit_tests PRIVATE kiln_cpu kiln_runtime ${arm_libraries} GTest::gtest_main)
# Compiled kernels look for SLEEF beside the file that holds Kiln's code.
configure_file(${PROJECT_BINARY_DIR}/lib/libkiln_sleef.so libkiln_sleef.so COPYONLY)
add_test(NAME unit COMMAND kiln_unit_tests)
