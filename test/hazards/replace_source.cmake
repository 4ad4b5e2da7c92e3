# Included through CMAKE_PROJECT_INCLUDE. Builds the library with ${replacement} in place of ${replaced}.
function(replace_source)
    get_target_property(sources parallel_copy SOURCES)
    list(REMOVE_ITEM sources "${replaced}")
    set_property(TARGET parallel_copy PROPERTY SOURCES ${sources} "${replacement}")
    # What a protection alone used is now unused.
    set_source_files_properties("${replacement}" PROPERTIES COMPILE_OPTIONS -w)
endfunction()

cmake_language(DEFER CALL replace_source)
