# Included through CMAKE_PROJECT_INCLUDE. Builds the libraries with ${replacement} in place of ${replaced}.
function(replace_source)
    get_target_property(sources parallel_copy SOURCES)
    if(replaced IN_LIST sources)
        list(APPEND modules parallel_copy)
    endif()
    if(NOT replaced IN_LIST preload_sources)
        list(APPEND modules parallel_copy_engine)
    endif()
    foreach(module IN LISTS modules)
        get_target_property(sources ${module} SOURCES)
        list(REMOVE_ITEM sources "${replaced}")
        set_property(TARGET ${module} PROPERTY SOURCES ${sources} "${replacement}")
    endforeach()
    # What a protection alone used is now unused.
    set_source_files_properties("${replacement}" PROPERTIES COMPILE_OPTIONS -w)
endfunction()

cmake_language(DEFER CALL replace_source)
