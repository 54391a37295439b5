# One folder for each operating system implements the headers of this one.
string(TOLOWER ${CMAKE_SYSTEM_NAME} system)
file(GLOB implementation CONFIGURE_DEPENDS ${system}/*.cpp)
if(NOT implementation)
    message(FATAL_ERROR "Kiln has not been ported to ${CMAKE_SYSTEM_NAME}: src/system/${system} is missing.")
endif()
kiln_component(system support)
target_sources(kiln_system PRIVATE ${implementation})
