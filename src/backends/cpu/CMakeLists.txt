kiln_component(cpu device heap passes simd)

# SLEEF comes only as a shared library. It is opened by path, from the folder that holds Kiln's own.
find_library(KILN_SLEEF sleef REQUIRED)
file(REAL_PATH ${KILN_SLEEF} sleef_file)
configure_file(${sleef_file} ${PROJECT_BINARY_DIR}/lib/libkiln_sleef.so COPYONLY)

# What a device's description leaves out is zero.
set_source_files_properties(cpu_device.cpp PROPERTIES COMPILE_OPTIONS -Wno-missing-designated-field-initializers)
