# Each .ll file below this folder is a test. Its `; RUN:` lines are shell commands, in which %s is the file.
find_program(KILN_FILECHECK FileCheck HINTS ${LLVM_TOOLS_BINARY_DIR} REQUIRED)
cmake_path(GET KILN_FILECHECK PARENT_PATH llvm_tools)

set(path ${llvm_tools} $<TARGET_FILE_DIR:kiln-opt> ${CMAKE_CURRENT_SOURCE_DIR}/shader/tools ${KILN_SHADER_TOOLS}/bin)
list(TRANSFORM path PREPEND PATH=path_list_prepend:)

file(GLOB_RECURSE tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.ll)
foreach(test IN LISTS tests)
    add_test(NAME ir/${test} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run ${CMAKE_CURRENT_SOURCE_DIR}/${test})
    set_tests_properties(ir/${test} PROPERTIES
        SKIP_RETURN_CODE 77
        ENVIRONMENT_MODIFICATION "${path}")
endforeach()
