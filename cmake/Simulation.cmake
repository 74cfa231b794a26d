# The seeded simulation, which scripts/simulate runs.
file(GLOB simulation_sources CONFIGURE_DEPENDS tests/simulation/*.cpp)
add_executable(simulation EXCLUDE_FROM_ALL ${simulation_sources})
target_link_libraries(simulation PRIVATE orderonce_app)
if(NOT SANITIZERS)
  target_link_libraries(simulation PRIVATE mimalloc)
endif()
