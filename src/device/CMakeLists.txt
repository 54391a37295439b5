kiln_component(device ir system)

file(GLOB_RECURSE identifying CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/* ${PROJECT_SOURCE_DIR}/include/*
    ${KILN_CUDA_TOOLKIT}/nvvm/libdevice/libdevice.10.bc)
list(JOIN identifying "\n" lines)
file(GENERATE OUTPUT identifying.txt CONTENT "${lines}\n")
add_custom_command(OUTPUT build_id.cpp DEPENDS ${identifying} ${CMAKE_CURRENT_BINARY_DIR}/identifying.txt VERBATIM
    COMMAND ${CMAKE_COMMAND} -DINPUTS=identifying.txt -DOUTPUT=build_id.cpp -P ${PROJECT_SOURCE_DIR}/cmake/build_id.cmake)
target_sources(kiln_device PRIVATE build_id.cpp)
set_source_files_properties(build_id.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
