file(GLOB fuzz_sources CONFIGURE_DEPENDS tests/fuzz/*.cpp)

# The unit tests replay the targets' seeds, so the targets keep compiling without a build of their own.
if(TARGET unit_tests)
  add_library(fuzz_targets STATIC EXCLUDE_FROM_ALL ${fuzz_sources})
  target_include_directories(fuzz_targets PUBLIC tests PRIVATE tests/unit)
  target_compile_options(fuzz_targets PRIVATE -O0)
  target_link_libraries(fuzz_targets PRIVATE orderonce_app)
  target_link_libraries(unit_tests PRIVATE fuzz_targets)
endif()

if(SANITIZERS MATCHES "fuzzer")
  # Of the upper modules only the parsers are built: libFuzzer scans every counter of the program after each input.
  file(GLOB parser_sources CONFIGURE_DEPENDS
       src/app/backup_file.cpp src/app/data_folder.cpp src/app/files.cpp src/app/secrets.cpp src/guard/gate.cpp
       src/gateway/content.cpp src/gateway/multipart.cpp src/gateway/path.cpp src/gateway/settings.cpp
       src/guard/keys.cpp src/shop/card_keys/key_*.cpp src/shop/card_keys/xlsx/*.cpp)
  add_executable(fuzzer ${fuzz_sources} ${parser_sources})
  target_include_directories(fuzzer PRIVATE tests tests/unit)
  target_link_libraries(fuzzer PRIVATE orderonce_channels EXPAT::EXPAT)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
  set_target_properties(fuzzer PROPERTIES UNITY_BUILD OFF DISABLE_PRECOMPILE_HEADERS OFF)
  target_precompile_headers(fuzzer PRIVATE ${COMMON_HEADERS})
  foreach(target orderonce_core orderonce_http orderonce_channels fuzzer)
    target_compile_options(${target} PRIVATE -O1)
  endforeach()
endif()
