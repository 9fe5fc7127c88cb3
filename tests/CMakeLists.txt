find_package(GTest REQUIRED)

file(GLOB_RECURSE unit_sources CONFIGURE_DEPENDS *.cpp)
if(unit_sources)
  add_executable(unit_tests ${unit_sources})
  target_include_directories(unit_tests PRIVATE .)
  target_link_libraries(unit_tests PRIVATE ldwhy_core GTest::gtest_main)
  add_test(NAME unit COMMAND unit_tests)
endif()
