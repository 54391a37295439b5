# Sets KILN_SHADER_DEVICES if Vulkan and OpenCL can be built, and puts glslang beside Kiln's library.
if(NOT EXISTS ${KILN_SHADER_TOOLS}/lib/libglslang.so)
    message(STATUS "Building without Vulkan and OpenCL: KILN_SHADER_TOOLS holds no glslang")
    return()
endif()
set(KILN_SHADER_DEVICES ON)
# The headers suit any processor, but these libraries are the building machine's. Without them there is no Vulkan.
if(CMAKE_CROSSCOMPILING)
    return()
endif()

# glslang comes only as shared libraries. They get names of Kiln's own, since a driver may load other versions.
find_program(KILN_PATCHELF patchelf REQUIRED)
function(kiln_bundle_library original name)
    file(REAL_PATH ${KILN_SHADER_TOOLS}/lib/lib${original}.so source)
    set(copy ${PROJECT_BINARY_DIR}/lib/libkiln_${name}.so)
    if(NOT ${source} IS_NEWER_THAN ${copy})
        return()
    endif()
    file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
    execute_process(COMMAND ${CMAKE_STRIP} -o ${copy} ${source} COMMAND_ERROR_IS_FATAL ANY)
    # Older versions of patchelf garble several changes in one call.
    foreach(change "--set-soname;libkiln_${name}.so" "--replace-needed;libSPIRV-Tools.so;libkiln_spirv.so"
            "--replace-needed;libSPIRV-Tools-opt.so;libkiln_spirv_opt.so")
        execute_process(COMMAND ${KILN_PATCHELF} ${change} ${copy} COMMAND_ERROR_IS_FATAL ANY)
    endforeach()
endfunction()
kiln_bundle_library(glslang glslang)
kiln_bundle_library(glslang-default-resource-limits glslang_limits)
kiln_bundle_library(SPIRV-Tools spirv)
kiln_bundle_library(SPIRV-Tools-opt spirv_opt)
