file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(kiln SHARED ${sources})
kiln_use_llvm(kiln)
target_link_libraries(kiln PRIVATE kiln_export kiln_runtime)
target_link_options(kiln PRIVATE
    -Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map -Wl,--no-undefined -Wl,-z,nodelete
    -Wl,--wrap=__cxa_atexit -Wl,--wrap=atexit)
set_target_properties(kiln PROPERTIES
    DEFINE_SYMBOL "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib BUILD_RPATH "$ORIGIN")
