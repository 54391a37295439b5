# The tests of the code that threads share, under ThreadSanitizer. That code is compiled again here, and takes the
# place of the same files in the libraries, so the compiler itself need not be.
if(KILN_SANITIZE)
    return()
endif()
set(tests cache queue racing_program thread_pool)
list(TRANSFORM tests REPLACE ".+" "../unit/\\0_test.cpp")
set(tested
    backends/cpu/better_code
    backends/cpu/cpu_memory backends/cpu/cpu_stream backends/cpu/racing_program backends/cpu/specializing_program
    backends/cpu/thread_pool offload/watching_stream device/memory_cache device/queued_uses runtime/queue
    runtime/snapshots)
list(TRANSFORM tested REPLACE ".+" "${PROJECT_SOURCE_DIR}/src/\\0.cpp")

add_executable(kiln_thread_tests EXCLUDE_FROM_ALL ${tests} ${tested})
target_link_libraries(kiln_thread_tests PRIVATE kiln_runtime GTest::gtest_main)
target_compile_options(kiln_thread_tests PRIVATE -fsanitize=thread -O1 -gline-tables-only)
target_link_options(kiln_thread_tests PRIVATE -fsanitize=thread -resource-dir=${KILN_SANITIZER_RUNTIMES})
# The linter would otherwise read each of these files twice.
set_target_properties(kiln_thread_tests PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
