# Stands for a third party's library, such as hwloc: a static archive that uses libudev and says so in its .pc file.
cmake_minimum_required(VERSION 3.21...3.31)
project(devices VERSION 1.0 LANGUAGES C)

add_library(devices STATIC devices.c)
set_target_properties(devices PROPERTIES POSITION_INDEPENDENT_CODE ON)
configure_file(devices.pc.in devices.pc @ONLY)

install(TARGETS devices DESTINATION lib)
install(FILES devices.h DESTINATION include)
install(FILES "${PROJECT_BINARY_DIR}/devices.pc" DESTINATION lib/pkgconfig)
