# LLVM is linked statically, so that the package needs none installed and coexists with a graphics driver's own.
find_program(KILN_LLVM_CONFIG llvm-config-22 REQUIRED)
find_library(KILN_ZLIB libz.a REQUIRED)
find_library(KILN_ZSTD libzstd.a REQUIRED)

if(CMAKE_CROSSCOMPILING)
    # LLVM's CMake package insists on its tools, which the system root lacks. The linker takes only what is used.
    set(LLVM_INCLUDE_DIRS ${CMAKE_SYSROOT}/usr/lib/llvm-22/include)
    file(GLOB llvm_libraries ${CMAKE_SYSROOT}/usr/lib/llvm-22/lib/libLLVM*.a)
    list(APPEND llvm_libraries ${KILN_ZLIB} ${KILN_ZSTD})
else()
    execute_process(COMMAND ${KILN_LLVM_CONFIG} --cmakedir OUTPUT_VARIABLE llvm_hint OUTPUT_STRIP_TRAILING_WHITESPACE)
    find_package(LLVM 22.1 REQUIRED CONFIG HINTS ${llvm_hint})
    get_target_property(support_libraries LLVMSupport INTERFACE_LINK_LIBRARIES)
    list(FILTER support_libraries EXCLUDE REGEX "z3|ZLIB|zstd")
    list(APPEND support_libraries ${KILN_ZLIB} ${KILN_ZSTD})
    set_target_properties(LLVMSupport PROPERTIES INTERFACE_LINK_LIBRARIES "${support_libraries}")
    llvm_map_components_to_libnames(llvm_libraries
        nativecodegen NVPTXCodeGen NVPTXDesc NVPTXInfo Passes OrcJIT OrcDebugging IRReader Linker BitWriter ObjCopy)
endif()

add_library(kiln_llvm INTERFACE)
target_include_directories(kiln_llvm SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_include_directories(kiln_llvm INTERFACE
    ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/src/support/assertions ${PROJECT_SOURCE_DIR}/include)
target_compile_options(kiln_llvm INTERFACE -fvisibility=hidden -fvisibility-inlines-hidden -fpch-instantiate-templates)
target_link_libraries(kiln_llvm INTERFACE ${llvm_libraries})
