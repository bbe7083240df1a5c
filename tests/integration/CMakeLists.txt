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
# These play or wait for minutes, so they start first.
foreach(name survival bots cluster_belongings bench web_pages transfers bad_disk crashes)
    set_tests_properties(integration_${name} PROPERTIES COST 1000)
endforeach()
# It must use up a share of a core with a thread of low priority, which other tests would starve.
set_tests_properties(integration_map PROPERTIES RUN_SERIAL ON)
