# Its pool.c takes the place of core's, so that the seed also decides when tasks run.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(simulation ${sources})
target_link_libraries(simulation PRIVATE vx_server vx_client vx_support)
foreach(function vx_games_end_step vx_write_login vx_world_copy_start vx_world_job_step
        vx_store_freeze)
    target_link_options(simulation PRIVATE -Wl,--wrap=${function})
endforeach()
target_compile_definitions(simulation PRIVATE VX_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
set_target_properties(simulation PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_test(NAME simulation COMMAND simulation --first 1 --seeds 24)
set_tests_properties(simulation PROPERTIES LABELS simulation TIMEOUT 900)
if(VX_SANITIZE STREQUAL thread) # which is too slow for all of those
    add_test(NAME simulation_threads COMMAND simulation --first 1 --seeds 4)
    set_tests_properties(simulation_threads PROPERTIES LABELS threads TIMEOUT 900)
endif()
