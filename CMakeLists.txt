cmake_minimum_required(VERSION 3.25)
project(orderonce VERSION 0.1.0 LANGUAGES CXX)

if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  message(FATAL_ERROR "GCC 12 and older miscompile coroutines (arguments are freed twice). "
                      "Use clang-19, as `cmake --preset release` does.")
endif()

include(cmake/Toolchain.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Modules.cmake)

# Each module may use only those above it.
add_module(core USES fmt::fmt ${PROMETHEUS_LIBRARY} PRIVATE Boost::json OpenSSL::Crypto ICU::uc ${CSV_LIBRARY})
add_module(store USES core PRIVATE SQLite::SQLite3 PkgConfig::MariaDB)
add_module(http USES core PRIVATE Boost::url OpenSSL::SSL PkgConfig::Jwt)
add_module(guard USES store http PRIVATE PkgConfig::Hiredis)
embed_file(guard src/guard/redis_script.lua kRedisScript)
add_module(channels USES http PRIVATE OpenSSL::Crypto LibArchive::LibArchive ZLIB::ZLIB)
add_module(events USES guard channels PRIVATE PkgConfig::RabbitMQ)
add_module(risk USES events)
add_module(shop USES risk)
add_module(gateway USES risk PRIVATE ZLIB::ZLIB)
add_module(app USES shop gateway PRIVATE CLI11::CLI11 tomlplusplus::tomlplusplus)
embed_file(app openapi.yaml kOpenApi)
embed_file(app openapi-gateway.yaml kGatewayOpenApi)

add_executable(orderonce src/main.cpp)
target_link_libraries(orderonce PRIVATE orderonce_app $<$<NOT:$<BOOL:${SANITIZERS}>>:mimalloc>)
target_compile_definitions(orderonce_app PRIVATE ORDERONCE_VERSION="${PROJECT_VERSION}")
install(TARGETS orderonce)

# Only those who test need the test libraries.
find_package(GTest QUIET)
find_package(rapidcheck QUIET)
if(GTest_FOUND AND rapidcheck_FOUND)
  file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS tests/unit/*.cpp)
  add_executable(unit_tests EXCLUDE_FROM_ALL ${test_sources})
  target_include_directories(unit_tests PRIVATE tests/unit)
  target_compile_options(unit_tests PRIVATE -O0)
  target_link_libraries(unit_tests PRIVATE orderonce_app GTest::gmock_main rapidcheck)
  target_precompile_headers(unit_tests PRIVATE ${COMMON_HEADERS} <gmock/gmock.h> <gtest/gtest.h>)
endif()
