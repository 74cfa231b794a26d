# Nearly every file includes these, and they take longer to read than the file itself.
set(COMMON_HEADERS
    <algorithm> <atomic> <chrono> <condition_variable> <coroutine> <deque> <expected> <functional> <map> <memory>
    <mutex> <optional> <span> <string> <thread> <unordered_map> <variant> <vector> <fmt/core.h>)

# The folder src/NAME as the library orderonce_NAME.
function(add_module name)
  cmake_parse_arguments(PARSE_ARGV 1 module "" "" "USES;PRIVATE")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/${name}/*.cpp)
  add_library(orderonce_${name} STATIC ${sources})
  list(TRANSFORM module_USES PREPEND orderonce_ REGEX "^[a-z]+$")
  target_include_directories(orderonce_${name} PUBLIC src)
  target_link_libraries(orderonce_${name} PUBLIC ${module_USES} Threads::Threads PRIVATE ${module_PRIVATE})
  if(name STREQUAL "core")
    target_precompile_headers(orderonce_core PRIVATE ${COMMON_HEADERS})
  elseif(NOT CMAKE_DISABLE_PRECOMPILE_HEADERS)
    target_precompile_headers(orderonce_${name} REUSE_FROM orderonce_core)
  endif()
endfunction()

# Puts a text file into a module, as `extern const std::string_view orderonce::embedded::SYMBOL`.
function(embed_file module file symbol)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  file(READ ${file} content)
  set(source ${CMAKE_BINARY_DIR}/embedded/${symbol}.cpp)
  file(CONFIGURE OUTPUT ${source} @ONLY CONTENT [[
#include <string_view>
namespace orderonce::embedded {
extern const std::string_view @symbol@ = R"embedded(@content@)embedded";
}
]])
  target_sources(orderonce_${module} PRIVATE ${source})
endfunction()
