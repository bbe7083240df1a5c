# test_NAME.py becomes the test integration_NAME, which runs this build's programs.
set(VX_PYTHON /usr/bin/python3 CACHE FILEPATH "A Python that has pytest and Debian's modules")
# These also run under ThreadSanitizer.
set(threaded cluster commands floods kills persistence replay)

file(GLOB scripts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} test_*.py)
foreach(script ${scripts})
    string(REGEX REPLACE "^test_(.*)\\.py$" "\\1" name ${script})
    add_test(NAME integration_${name} COMMAND ${VX_PYTHON} -B -m pytest -q ${script}
             WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
    set(labels integration)
    if(name IN_LIST threaded)
        list(APPEND labels threads)
    endif()
    set_tests_properties(integration_${name} PROPERTIES LABELS "${labels}" TIMEOUT 900
                         ENVIRONMENT VX_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
endforeach()
# It plays for three minutes and takes little CPU, so it starts first.
set_tests_properties(integration_survival PROPERTIES COST 1000)
