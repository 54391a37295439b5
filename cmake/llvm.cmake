# LLVM is linked statically, so that the package needs none installed and coexists with a graphics driver's own.
find_program(KILN_LLVM_CONFIG llvm-config-22 REQUIRED)
execute_process(COMMAND ${KILN_LLVM_CONFIG} --cmakedir OUTPUT_VARIABLE llvm_hint OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(LLVM 22.1 REQUIRED CONFIG HINTS ${llvm_hint})

find_library(KILN_ZLIB libz.a REQUIRED)
find_library(KILN_ZSTD libzstd.a REQUIRED)
get_target_property(support_libraries LLVMSupport INTERFACE_LINK_LIBRARIES)
list(FILTER support_libraries EXCLUDE REGEX "z3|ZLIB|zstd")
set_target_properties(LLVMSupport PROPERTIES INTERFACE_LINK_LIBRARIES "${support_libraries};${KILN_ZLIB};${KILN_ZSTD}")

llvm_map_components_to_libnames(llvm_libraries
    nativecodegen NVPTXCodeGen NVPTXDesc NVPTXInfo Passes OrcJIT IRReader Linker BitWriter ObjCopy)

add_library(kiln_llvm INTERFACE)
target_include_directories(kiln_llvm SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_include_directories(kiln_llvm INTERFACE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/include)
target_compile_options(kiln_llvm INTERFACE -fvisibility=hidden -fvisibility-inlines-hidden -fpch-instantiate-templates)
target_link_libraries(kiln_llvm INTERFACE ${llvm_libraries})
