if(KILN_SHADER_DEVICES)
    kiln_component(opencl offload)
    target_include_directories(kiln_opencl SYSTEM PUBLIC ${KILN_SHADER_TOOLS}/include)
endif()
