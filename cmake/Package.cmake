# What is installed, and the Debian package that scripts/package makes of it.
set(documents share/doc/orderonce)

install(TARGETS orderonce)
install(FILES README.md README.zh-CN.md CHANGELOG.md openapi.yaml openapi-gateway.yaml DESTINATION ${documents})
install(DIRECTORY docs DESTINATION ${documents})
install(FILES LICENSE DESTINATION ${documents} RENAME copyright)
install(FILES packaging/alerts.yml DESTINATION share/orderonce)

# These name /usr/bin and /etc, so they are for the package alone.
function(add_unit unit command description)
  configure_file(packaging/unit.service.in ${unit}.service @ONLY)
  install(FILES ${CMAKE_BINARY_DIR}/${unit}.service DESTINATION /lib/systemd/system COMPONENT system EXCLUDE_FROM_ALL)
  install(FILES packaging/${unit}.toml DESTINATION /etc/orderonce PERMISSIONS OWNER_READ OWNER_WRITE GROUP_READ
          COMPONENT system EXCLUDE_FROM_ALL)
endfunction()
add_unit(orderonce serve "order service")
add_unit(orderonce-gateway gateway "gateway")

# Code of these libraries is compiled in from their headers. Boost's licence asks for no notice in a binary.
foreach(library libcli11-dev libfmt-dev libtomlplusplus-dev prometheus-cpp-dev)
  install(FILES /usr/share/doc/${library}/copyright DESTINATION ${documents}/licenses/${library}
          COMPONENT system EXCLUDE_FROM_ALL)
endforeach()

# The pages embed every npm package but the bundler and the type declarations.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS web/package-lock.json)
file(STRINGS web/package-lock.json embedded REGEX "^    \"node_modules/")
list(TRANSFORM embedded REPLACE "^ *\"node_modules/([^\"]+)\".*" "\\1")
list(FILTER embedded EXCLUDE REGEX "^@?esbuild(/|$)|^@types/|-types$")
foreach(package ${embedded})
  install(DIRECTORY web/node_modules/${package}/ DESTINATION ${documents}/licenses/${package}
          FILES_MATCHING REGEX "/(LICEN[CS]E|[Ll]icen[cs]e|NOTICE)[^/]*$"
          REGEX "/node_modules/${package}/[^/.A-Z]+$" EXCLUDE)
endforeach()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The orderonce project" CACHE STRING "The package's maintainer")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "one order, one payment and one delivery for each purchase")
set(CPACK_PACKAGE_DESCRIPTION
    "An order service for goods, card keys and booked services, and a gateway\nthat keeps repeated requests away from an existing backend.")
set(CPACK_COMPONENTS_GROUPING ALL_COMPONENTS_IN_ONE)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION web)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "ca-certificates, passwd")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA conffiles postinst prerm postrm)
list(TRANSFORM CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA PREPEND ${PROJECT_SOURCE_DIR}/packaging/debian/)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
include(CPack)
