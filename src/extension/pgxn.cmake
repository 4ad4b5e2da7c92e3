# Run by the target pgxn. Writes ${name}.zip into the working directory, from ${source} and the META.json in
# ${staging}.

set(contents CMakeLists.txt Makefile.pgxs README.md LICENSE src include sql expected test bench docs)
list(TRANSFORM contents PREPEND "${source}/")
set(tree "${staging}/pgxn/${name}")
set(archive "${CMAKE_CURRENT_BINARY_DIR}/${name}.zip")

file(REMOVE_RECURSE "${staging}/pgxn")
file(COPY ${contents} "${staging}/META.json" DESTINATION "${tree}" PATTERN __pycache__ EXCLUDE)
# PGXN's client runs plain make.
file(WRITE "${tree}/Makefile" "include Makefile.pgxs\n")
execute_process(COMMAND "${CMAKE_COMMAND}" -E tar cf "${archive}" --format=zip "${name}"
                WORKING_DIRECTORY "${staging}/pgxn" COMMAND_ERROR_IS_FATAL ANY)
message(STATUS "Wrote ${archive}")
