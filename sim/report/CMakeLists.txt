vliw5_library(report LIGHT USES vliw5_cost vliw5_assembler)

# Looks at the checkout on every build, but touches the header only when the commit has changed.
set(version_header ${CMAKE_CURRENT_BINARY_DIR}/generated/product_version.hpp)
add_custom_target(vliw5_version BYPRODUCTS ${version_header}
  COMMAND ${CMAKE_COMMAND} -Dversion=${PROJECT_VERSION} -Droot=${PROJECT_SOURCE_DIR} -Dheader=${version_header}
          -P ${PROJECT_SOURCE_DIR}/cmake/version.cmake)
add_dependencies(vliw5_report vliw5_version)
target_include_directories(vliw5_report PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
