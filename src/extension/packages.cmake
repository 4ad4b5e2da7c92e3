# The targets deb and pgxn. Each leaves its package in the build directory.

read_setting("${control_file}" comment summary)
set(description "Loads a table in several processes, as part of the caller's transaction.")
set(maintainer "The parallel_copy developers")
set(staging "${PROJECT_BINARY_DIR}/packages")

# A package for a server elsewhere would depend on Debian's server, and put its files where that one never looks.
if(pg_pkglibdir STREQUAL "/usr/lib/postgresql/${pg_major}/lib")
    set(debian_name postgresql-${pg_major}-parallel-copy)
    set(debian_root "${staging}/deb")
    configure_file(src/extension/prerm.in "${staging}/prerm" @ONLY)
    configure_file(src/extension/deb.cmake.in "${staging}/deb.cmake" @ONLY)
    add_custom_target(deb
        COMMAND "${CMAKE_COMMAND}" -E rm -rf "${debian_root}"
        COMMAND "${CMAKE_COMMAND}" -E env "DESTDIR=${debian_root}" "${CMAKE_COMMAND}" --install . --strip
        COMMAND install -D -m 644 "${PROJECT_SOURCE_DIR}/LICENSE"
                "${debian_root}/usr/share/doc/${debian_name}/copyright"
        # The builder's umask must not close the directories to the server.
        COMMAND chmod -R u=rwX,go=rX "${debian_root}"
        COMMAND "${CMAKE_CPACK_COMMAND}" --config "${staging}/deb.cmake"
        VERBATIM)
    add_dependencies(deb parallel_copy parallel_copy_engine)
else()
    add_custom_target(deb
        COMMAND "${CMAKE_COMMAND}" -E echo
                "The package is for Debian's server: set PG_CONFIG to /usr/lib/postgresql/${pg_major}/bin/pg_config"
        COMMAND "${CMAKE_COMMAND}" -E false VERBATIM)
endif()

# PGXN wants three numbers.
string(REGEX MATCH "^[0-9]+\\.[0-9]+\\.[0-9]+" semantic_version "${extension_version}.0.0")
configure_file(src/extension/META.json.in "${staging}/META.json" @ONLY)
add_custom_target(pgxn
    COMMAND "${CMAKE_COMMAND}" "-Dsource=${PROJECT_SOURCE_DIR}" "-Dstaging=${staging}"
            -Dname=parallel_copy-${semantic_version} -P "${CMAKE_CURRENT_LIST_DIR}/pgxn.cmake"
    VERBATIM)
