# Finds the server that PG_CONFIG names. Defines pg_<name> for pg_config's directories, pg_major, pg_release
# and the target server_headers.

if(NOT PG_CONFIG AND DEFINED ENV{PG_CONFIG})
    set(PG_CONFIG "$ENV{PG_CONFIG}" CACHE FILEPATH "pg_config of the server to build for")
endif()
find_program(PG_CONFIG pg_config DOC "pg_config of the server to build for" REQUIRED)

foreach(name version includedir includedir-server libdir pkglibdir sharedir cppflags)
    execute_process(COMMAND "${PG_CONFIG}" --${name} OUTPUT_VARIABLE pg_${name}
                    OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
endforeach()

if(NOT pg_version MATCHES "^PostgreSQL (15|16|17|18)[^0-9]")
    message(FATAL_ERROR "parallel_copy needs PostgreSQL 15 to 18, but ${PG_CONFIG} belongs to ${pg_version}")
endif()
set(pg_major ${CMAKE_MATCH_1})
string(REGEX MATCH "[0-9]+(\\.[0-9]+)?" pg_release "${pg_version}")
if(NOT EXISTS "${pg_includedir-server}/postgres.h")
    message(FATAL_ERROR "The server's headers are missing: install postgresql-server-dev-${pg_major}")
endif()
message(STATUS "Building for ${pg_version}")

# The server's headers include those of ICU, OpenSSL and others from where its own build found them.
separate_arguments(dependency_includes UNIX_COMMAND "${pg_cppflags}")
list(FILTER dependency_includes INCLUDE REGEX "^-I/")
list(TRANSFORM dependency_includes REPLACE "^-I" "")

# A server built against an old glibc asks for xlocale.h, whose contents have since moved to locale.h.
set(fallback_includes "${PROJECT_BINARY_DIR}/fallback")
file(CONFIGURE OUTPUT "${fallback_includes}/xlocale.h" CONTENT "")

add_library(server_headers INTERFACE)
target_include_directories(server_headers SYSTEM INTERFACE "${pg_includedir-server}" ${dependency_includes})
target_compile_options(server_headers INTERFACE "-idirafter${fallback_includes}")
