# vliw5_batch(TARGET [BY_FOLDER])
# Compiles the sources together, or those of each folder, which more than halves the build. Highway includes a vector
# file once for each instruction set, so those stay apart.
function(vliw5_batch target)
  cmake_parse_arguments(arg BY_FOLDER "" "" ${ARGN})
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    file(STRINGS ${source} vector_code REGEX "^#include <hwy/foreach_target.h>")
    set(folder ${CMAKE_CURRENT_SOURCE_DIR})
    if(arg_BY_FOLDER)
      cmake_path(GET source PARENT_PATH folder)
    endif()
    cmake_path(GET folder FILENAME folder)
    if(NOT vector_code)
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP "${folder}")
    endif()
  endforeach()
endfunction()

# vliw5_optimise_lightly(TARGET)
# For code in which a run spends little time. It compiles in three quarters of the time.
function(vliw5_optimise_lightly target)
  if(CMAKE_BUILD_TYPE STREQUAL Release AND NOT VLIW5_SANITIZE)
    target_compile_options(${target} PRIVATE -O1)
  endif()
endfunction()

# vliw5_library(NAME [LIGHT] [BY_FOLDER] [USES lib...] [PRIVATE lib...] [FOLDERS sub...])
# Makes vliw5_NAME from the sources of this folder and the named subfolders, as a part of vliw5_core. BY_FOLDER is for
# the model, so that an edit compiles quickly, and for parts whose folders use the same private names. LIGHT
# optimises it lightly.
function(vliw5_library name)
  cmake_parse_arguments(arg LIGHT "" "USES;PRIVATE;FOLDERS" ${ARGN})
  list(TRANSFORM arg_FOLDERS APPEND /*.cpp)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp ${arg_FOLDERS})
  add_library(vliw5_${name} STATIC ${sources})
  vliw5_batch(vliw5_${name} ${arg_UNPARSED_ARGUMENTS})
  if(arg_LIGHT)
    vliw5_optimise_lightly(vliw5_${name})
  endif()
  target_include_directories(vliw5_${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
  target_link_libraries(vliw5_${name} PUBLIC ${arg_USES} PRIVATE ${arg_PRIVATE})
  set_property(GLOBAL APPEND PROPERTY VLIW5_PARTS vliw5_${name})
endfunction()

# vliw5_embed(TARGET FUNCTION [WITH_FOLDERS] GLOB...)
# Compiles text files into TARGET, so that the program and the wheel need no data folder.
# Declare `std::span<const EmbeddedFile> FUNCTION();` in namespace vliw5 to read them. WITH_FOLDERS names a file of
# the source tree by its path there.
function(vliw5_embed target function)
  cmake_parse_arguments(arg WITH_FOLDERS "" "" ${ARGN})
  file(GLOB files CONFIGURE_DEPENDS ${arg_UNPARSED_ARGUMENTS})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
  set(rows "")
  foreach(path IN LISTS files)
    file(READ ${path} text)
    cmake_path(GET path FILENAME name)
    cmake_path(IS_PREFIX PROJECT_BINARY_DIR ${path} generated)
    if(arg_WITH_FOLDERS AND NOT generated)
      file(RELATIVE_PATH name ${PROJECT_SOURCE_DIR} ${path})
    endif()
    string(APPEND rows "{\"${name}\", R\"embedded(${text})embedded\"},\n")
  endforeach()
  configure_file(${PROJECT_SOURCE_DIR}/cmake/embedded.cpp.in ${function}.cpp @ONLY)
  target_sources(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${function}.cpp)
endfunction()

# vliw5_test(NAME lib...)
# Makes the GoogleTest program test_NAME from the sources of this folder. Here and below, a skipped test fails its suite.
function(vliw5_test name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(test_${name} ${sources})
  vliw5_batch(test_${name})
  set_target_properties(test_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  target_compile_options(test_${name} PRIVATE -O0) # Tests spend their time in the product; this halves the build.
  target_link_libraries(test_${name} PRIVATE ${ARGN} GTest::gmock GTest::gtest_main rapidcheck)
  add_test(NAME ${name} COMMAND test_${name} --gtest_brief=1)
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "RC_PARAMS=seed=1"
                       FAIL_REGULAR_EXPRESSION "SKIPPED;DISABLED TEST;PASSED +. 0 tests")
endfunction()

# vliw5_pytest(NAME [PACKAGE])
# Runs the Python tests of this folder against the built program and, with PACKAGE, the built Python package. A
# sanitized build has no package, and only there may such a suite be left out.
function(vliw5_pytest name)
  if(ARGV1 STREQUAL PACKAGE AND VLIW5_SANITIZE)
    return()
  endif()
  add_test(NAME ${name} COMMAND ${Python_EXECUTABLE} -B -m pytest -q -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR})
  # These take longer than most C++ suites, so they start first.
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "VLIW5_BUILD=${PROJECT_BINARY_DIR}" COST 1
                       FAIL_REGULAR_EXPRESSION "[0-9]+ skipped")
endfunction()
