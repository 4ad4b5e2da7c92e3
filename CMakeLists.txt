cmake_minimum_required(VERSION 3.20)

set(control_file "${CMAKE_CURRENT_SOURCE_DIR}/src/extension/parallel_copy.control")
set(shared_settings "${CMAKE_CURRENT_SOURCE_DIR}/src/build.conf")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${control_file}" "${shared_settings}")

# Sets `variable` to the words of the line `name = words` in `file`.
function(read_setting file name variable)
    file(STRINGS "${file}" line REGEX "^${name} *=")
    string(REGEX REPLACE "^${name} *=(.*)" "\\1" line "${line}")
    separate_arguments(words UNIX_COMMAND "${line}")
    set(${variable} ${words} PARENT_SCOPE)
endfunction()

read_setting("${control_file}" default_version extension_version)
read_setting("${shared_settings}" PURE_FOLDERS pure_folders)
read_setting("${shared_settings}" PRELOAD_FOLDER preload_folder)
read_setting("${shared_settings}" SHARED_SOURCES shared_sources)
read_setting("${shared_settings}" LIBRARY_FLAGS library_flags)
read_setting("${shared_settings}" WARNING_FLAGS warning_flags)
read_setting("${shared_settings}" LIBRARIES libraries)

project(parallel_copy VERSION ${extension_version} LANGUAGES CXX)

option(BUILD_TESTING "Build the tests and microbenchmarks" ON)
option(PARALLEL_COPY_WERROR "Treat warnings as errors" OFF)
option(PARALLEL_COPY_FUZZ "Build the fuzzers, and all else with ASan and UBSan (needs clang)" OFF)
option(PARALLEL_COPY_PURE_ONLY "Build only what needs no server or library, as when cross-compiling" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()

find_program(CCACHE ccache)
if(CCACHE AND NOT DEFINED CMAKE_CXX_COMPILER_LAUNCHER)
    set(CMAKE_CXX_COMPILER_LAUNCHER "${CCACHE}")
endif()

add_compile_options(${warning_flags})
if(PARALLEL_COPY_WERROR)
    add_compile_options(-Werror)
endif()
if(PARALLEL_COPY_FUZZ)
    if(NOT CMAKE_CXX_COMPILER_ID MATCHES "Clang")
        message(FATAL_ERROR "PARALLEL_COPY_FUZZ needs clang: add -DCMAKE_CXX_COMPILER=clang++")
    endif()
    # The vptr check needs run-time type information, which the library is built without.
    add_compile_options(-fsanitize=address,undefined,fuzzer-no-link -fno-sanitize=vptr -fno-sanitize-recover=all
                        -UNDEBUG)
    add_link_options(-fsanitize=address,undefined)
endif()

find_path(BOOST_INCLUDE_DIR boost/lockfree/spsc_queue.hpp)
if(NOT BOOST_INCLUDE_DIR)
    message(FATAL_ERROR "Boost's headers are missing: install libboost-dev, or set BOOST_INCLUDE_DIR")
endif()

# The compiler is asked, as in Makefile.pgxs. A search could find a server's own include directory, which the pure
# layer must not see.
include(CheckIncludeFileCXX)
set(library_names "")
if(NOT PARALLEL_COPY_PURE_ONLY)
    foreach(library IN LISTS libraries)
        string(REPLACE ":" ";" parts "${library}")
        list(POP_FRONT parts name header package)
        # Inline functions in the header may call the library.
        set(CMAKE_REQUIRED_LIBRARIES ${name})
        check_include_file_cxx(${header} has_${name}_header)
        unset(CMAKE_REQUIRED_LIBRARIES)
        if(NOT has_${name}_header)
            unset(has_${name}_header CACHE)
            message(FATAL_ERROR "${header} is missing: install ${package}")
        endif()
        list(APPEND library_names ${name})
    endforeach()
endif()

file(GLOB_RECURSE server_sources CONFIGURE_DEPENDS src/*.cpp)
set(pure_sources "")
foreach(folder IN LISTS pure_folders)
    file(GLOB_RECURSE folder_sources CONFIGURE_DEPENDS src/${folder}/*.cpp)
    list(APPEND pure_sources ${folder_sources})
endforeach()
list(REMOVE_ITEM server_sources ${pure_sources})
if(PARALLEL_COPY_PURE_ONLY)
    list(FILTER pure_sources EXCLUDE REGEX "/(unpack/decompressor[^/]*|parquet/codecs\\.cpp|decode/json\\.cpp)$")
endif()

add_library(pure_layer STATIC ${pure_sources})
target_include_directories(pure_layer PUBLIC include)
target_include_directories(pure_layer SYSTEM PUBLIC "${BOOST_INCLUDE_DIR}")
target_compile_options(pure_layer PRIVATE ${library_flags})
target_link_libraries(pure_layer PUBLIC ${library_names})

if(NOT PARALLEL_COPY_PURE_ONLY)
    include(src/extension/server.cmake)

    file(GLOB_RECURSE preload_sources CONFIGURE_DEPENDS src/${preload_folder}/*.cpp)
    list(REMOVE_ITEM server_sources ${preload_sources})
    list(TRANSFORM shared_sources REPLACE ".+" "${PROJECT_SOURCE_DIR}/src/\\0.cpp")

    add_library(parallel_copy MODULE ${preload_sources} ${shared_sources})
    target_include_directories(parallel_copy PRIVATE include)
    # An optimised build calls nothing in the C++ library.
    target_link_options(parallel_copy PRIVATE LINKER:--as-needed)

    add_library(parallel_copy_engine MODULE ${server_sources})
    target_link_libraries(parallel_copy_engine PRIVATE pure_layer)

    foreach(module parallel_copy parallel_copy_engine)
        set_target_properties(${module} PROPERTIES PREFIX "")
        target_compile_options(${module} PRIVATE ${library_flags})
        target_compile_definitions(${module} PRIVATE PARALLEL_COPY_VERSION="${extension_version}")
        target_link_libraries(${module} PRIVATE server_headers)
    endforeach()

    file(GLOB sql_scripts CONFIGURE_DEPENDS src/extension/parallel_copy--*.sql)
    install(TARGETS parallel_copy_engine parallel_copy LIBRARY DESTINATION "${pg_pkglibdir}")
    # local_preload_libraries takes libraries only from there.
    file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/plugins")
    file(CREATE_LINK ../parallel_copy.so "${PROJECT_BINARY_DIR}/plugins/parallel_copy.so" SYMBOLIC)
    install(FILES "${PROJECT_BINARY_DIR}/plugins/parallel_copy.so" DESTINATION "${pg_pkglibdir}/plugins")
    install(FILES "${control_file}" src/extension/parallel_copy.conf ${sql_scripts}
            DESTINATION "${pg_sharedir}/extension")
    include(src/extension/packages.cmake)
endif()

if(BUILD_TESTING)
    enable_testing()
    add_subdirectory(test)
endif()
