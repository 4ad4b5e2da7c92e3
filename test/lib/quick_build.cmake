# Included through CMAKE_PROJECT_INCLUDE. Compiles the server layer with little optimization and a precompiled header.
# The pure layer keeps its flags, so that ccache shares its objects with every other build.
function(make_server_layer_quick)
    # The small library compiles a few pure files itself, and those refuse the server's headers.
    set_source_files_properties(${pure_sources} PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
    get_directory_property(targets BUILDSYSTEM_TARGETS)
    foreach(target IN LISTS targets)
        get_target_property(libraries ${target} LINK_LIBRARIES)
        if(server_headers IN_LIST libraries)
            # At this level GCC wrongly suspects variables that live across PG_TRY.
            target_compile_options(${target} PRIVATE -Og -g1 -Wno-clobbered)
            target_precompile_headers(${target} PRIVATE "${PROJECT_SOURCE_DIR}/include/server/postgres.hpp")
            # ccache would hash the precompiled header for each file, and only builds for the same server could gain.
            set_property(TARGET ${target} PROPERTY CXX_COMPILER_LAUNCHER "")
        endif()
    endforeach()
endfunction()

cmake_language(DEFER CALL make_server_layer_quick)
