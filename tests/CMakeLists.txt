find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
find_package(Python REQUIRED COMPONENTS Interpreter)

# The product builds without these, but then whole suites could not run.
foreach(part vliw5_opencl vliw5-llvm)
  if(NOT TARGET ${part})
    message(FATAL_ERROR "The tests need ${part}, which was left out; scripts/test installs its packages")
  endif()
endforeach()

file(GLOB_RECURSE lists CONFIGURE_DEPENDS */CMakeLists.txt)
list(REMOVE_ITEM lists ${CMAKE_CURRENT_LIST_FILE})
foreach(list IN LISTS lists)
  cmake_path(GET list PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
