kiln_component(export runtime)
if(KILN_SHADER_DEVICES)
    set_source_files_properties(export.cpp PROPERTIES COMPILE_DEFINITIONS KILN_SHADER_DEVICES)
endif()
