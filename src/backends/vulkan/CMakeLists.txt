if(KILN_SHADER_DEVICES)
    kiln_component(vulkan offload)
    target_include_directories(kiln_vulkan SYSTEM PUBLIC ${KILN_SHADER_TOOLS}/include)
endif()
