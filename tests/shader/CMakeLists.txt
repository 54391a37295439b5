# The shaders' math library, compiled for the host, where far more arguments can be tried than on a device.
add_executable(kiln_shader_tests library_test.cpp)
target_include_directories(kiln_shader_tests PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_compile_options(kiln_shader_tests PRIVATE -ffp-contract=off)
target_link_libraries(kiln_shader_tests PRIVATE GTest::gtest_main)
add_test(NAME shader-library COMMAND kiln_shader_tests)
