# Built only when named. The parsers are compiled again with the sanitizers, and take the place of their copies in the
# libraries, so the rest of the ordinary build is used as it is.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
set(src ${PROJECT_SOURCE_DIR}/src)
file(GLOB parsers CONFIGURE_DEPENDS ${src}/clr/*.cpp ${src}/import/*.cpp)
list(APPEND parsers
    ${src}/backends/cpu/cpu_code.cpp ${src}/backends/cuda/compiled_kernel.cpp ${src}/shader/shader.cpp
    ${src}/device/disk_cache.cpp ${src}/runtime/front_end.cpp ${src}/runtime/kernel_image.cpp)

add_library(kiln_fuzzed_parsers OBJECT EXCLUDE_FROM_ALL ${parsers})
set_target_properties(kiln_fuzzed_parsers PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
target_link_libraries(kiln_fuzzed_parsers PUBLIC kiln_llvm)
target_precompile_headers(kiln_fuzzed_parsers PRIVATE ${src}/support/precompiled.h)
target_compile_options(kiln_fuzzed_parsers PRIVATE -O1 -gline-tables-only -fno-omit-frame-pointer
    -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize=vptr,function -fno-sanitize-recover=all)

add_executable(kiln-libfuzzer EXCLUDE_FROM_ALL ${sources})
kiln_use_llvm(kiln-libfuzzer)
target_link_libraries(kiln-libfuzzer PRIVATE kiln_fuzzed_parsers kiln_runtime)
target_link_options(kiln-libfuzzer PRIVATE
    -fsanitize=address,undefined,fuzzer -resource-dir=${KILN_SANITIZER_RUNTIMES})
set_target_properties(kiln-libfuzzer PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
