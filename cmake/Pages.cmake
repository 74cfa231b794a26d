# The pages and the client guard, bundled into one generated file. It is a library of its own, so that a change of a
# page compiles nothing else.
find_program(NODE node REQUIRED)
find_program(NPM npm REQUIRED)

file(GLOB_RECURSE page_sources CONFIGURE_DEPENDS web/checkout/* web/console/* web/shared/* web/guard/src/*)
set(pages_file ${CMAKE_BINARY_DIR}/pages.cpp)
add_custom_command(
  OUTPUT ${pages_file}
  COMMAND ${PROJECT_SOURCE_DIR}/scripts/pages ${pages_file}
  DEPENDS ${page_sources} scripts/pages web/build.ts web/package-lock.json web/tsconfig.json
  COMMENT "Bundling the pages"
  VERBATIM)

add_library(orderonce_pages STATIC ${pages_file})
set_target_properties(orderonce_pages PROPERTIES UNITY_BUILD OFF)
target_include_directories(orderonce_pages PRIVATE src)
