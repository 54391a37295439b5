# Links `target` with LLVM and gives it the precompiled header, which cuts a file's build from 10 s to about 1.
function(kiln_use_llvm target)
    target_link_libraries(${target} PUBLIC kiln_llvm)
    if(target STREQUAL "kiln_support")
        target_precompile_headers(${target} PRIVATE ${PROJECT_SOURCE_DIR}/src/support/precompiled.h)
    else()
        target_precompile_headers(${target} REUSE_FROM kiln_support)
        # Executables would otherwise get -fPIE, which does not match the header's -fPIC.
        set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE OFF)
        target_compile_options(${target} PRIVATE -fPIC)
    endif()
endfunction()

# Makes the sources of the current folder the static library kiln_<name>, which uses the components that follow.
function(kiln_component name)
    file(GLOB sources CONFIGURE_DEPENDS *.cpp)
    add_library(kiln_${name} STATIC ${sources})
    kiln_use_llvm(kiln_${name})
    list(TRANSFORM ARGN PREPEND kiln_)
    target_link_libraries(kiln_${name} PUBLIC ${ARGN})
endfunction()
