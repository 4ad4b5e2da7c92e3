# Every program is made of whatever files match its pattern, so a new test needs no change here.
file(GLOB unit_sources CONFIGURE_DEPENDS unit/*.cpp)
file(GLOB fuzzer_sources CONFIGURE_DEPENDS fuzz/*_fuzzer.cpp)
file(GLOB differential_sources CONFIGURE_DEPENDS differential/*.cpp)
file(GLOB micro_sources CONFIGURE_DEPENDS ../bench/micro/*.cpp)

# At -O2 GCC 12 wrongly reports overlapping copies inside std::string, which only the tests use.
add_compile_options("$<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>")

add_library(test_support INTERFACE)
target_include_directories(test_support INTERFACE .)
target_link_libraries(test_support INTERFACE pure_layer)

if(PARALLEL_COPY_PURE_ONLY)
    # Leave out what needs the server's own pglz as its oracle, or other libraries.
    list(FILTER unit_sources EXCLUDE REGEX "/(parquet_file|pglz_|unpack_decompressor|decode_json)[^/]*$")
    set(fuzzer_sources "")
    set(differential_sources "")
    set(micro_sources "")
else()
    find_library(PGCOMMON_LIBRARY pgcommon PATHS "${pg_pkglibdir}" "${pg_libdir}" NO_DEFAULT_PATH REQUIRED)
    find_library(PGPORT_LIBRARY pgport PATHS "${pg_pkglibdir}" "${pg_libdir}" NO_DEFAULT_PATH REQUIRED)
    # zlib writes the tests' gzip, and is the oracle for reading it.
    target_link_libraries(test_support INTERFACE "${PGCOMMON_LIBRARY}" "${PGPORT_LIBRARY}" z)
endif()

if(unit_sources)
    if(GOOGLETEST_SOURCE_DIR)
        # When cross-compiling, the installed Google Test is for the wrong CPU.
        set(INSTALL_GTEST OFF)
        add_subdirectory("${GOOGLETEST_SOURCE_DIR}" googletest EXCLUDE_FROM_ALL)
        foreach(library gtest gtest_main gmock)
            target_compile_options(${library} PRIVATE -w -O0 -g0)
        endforeach()
    else()
        find_package(GTest REQUIRED)
    endif()
    add_executable(unit_tests ${unit_sources})
    target_link_libraries(unit_tests PRIVATE test_support GTest::gtest_main GTest::gmock)
    add_test(NAME unit COMMAND unit_tests)

    # The ring alone, so that little has to be compiled again for ThreadSanitizer.
    file(GLOB ring_sources CONFIGURE_DEPENDS unit/ring_*.cpp ../src/pure/ring/*.cpp)
    add_executable(ring_tests EXCLUDE_FROM_ALL ${ring_sources})
    target_include_directories(ring_tests PRIVATE ../include)
    target_include_directories(ring_tests SYSTEM PRIVATE "${BOOST_INCLUDE_DIR}")
    target_link_libraries(ring_tests PRIVATE GTest::gtest_main)
endif()

if(differential_sources)
    find_library(PQ_LIBRARY pq HINTS "${pg_libdir}" REQUIRED)
    add_executable(differential ${differential_sources})
    target_include_directories(differential PRIVATE .)
    # After the system's headers, since the server's directory may also have another iconv.h.
    target_compile_options(differential PRIVATE "-idirafter${pg_includedir}")
    target_link_libraries(differential PRIVATE "${PQ_LIBRARY}" ${library_names} z)
endif()

if(micro_sources)
    find_package(benchmark REQUIRED)
    add_executable(micro_bench ${micro_sources})
    target_link_libraries(micro_bench PRIVATE test_support benchmark::benchmark_main)
endif()

add_custom_target(fuzzers)
foreach(source IN LISTS fuzzer_sources)
    get_filename_component(name "${source}" NAME_WE)
    if(PARALLEL_COPY_FUZZ)
        add_executable(${name} "${source}")
        target_link_options(${name} PRIVATE -fsanitize=fuzzer)
    else()
        # Compiled but not linked, so that a fuzzer cannot rot unseen and clang-tidy knows its flags.
        add_library(${name} OBJECT "${source}")
    endif()
    target_link_libraries(${name} PRIVATE test_support)
    add_dependencies(fuzzers ${name})
endforeach()

if(NOT PARALLEL_COPY_PURE_ONLY)
    add_library(refusing_hook MODULE scenarios/refusing_hook.cpp)
    set_target_properties(refusing_hook PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
    target_include_directories(refusing_hook PRIVATE ../include)
    target_link_libraries(refusing_hook PRIVATE server_headers)
endif()
