# voxel-fuzz holds every target. Built with VX_SANITIZE=address,undefined,fuzzer-no-link it is a
# libFuzzer program, for tests/soak/fuzz.py. Otherwise it has a short, seeded driver of its own.
if(VX_SANITIZE STREQUAL thread)
    return()
endif()

vx_library(fuzz USES vx_server vx_client vx_bot vx_world_tool vx_web)
target_link_options(vx_fuzz PUBLIC -Wl,--wrap=vx_digest_step) # see targets/recordings.c
target_compile_definitions(vx_fuzz PUBLIC VX_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
if(TARGET vx_view)
    target_link_libraries(vx_fuzz PUBLIC vx_view)
    target_compile_definitions(vx_fuzz PRIVATE FUZZ_VIEW)
endif()

if(VX_SANITIZE MATCHES fuzzer)
    add_executable(voxel-fuzz guided/main.c)
    target_link_options(voxel-fuzz PRIVATE -fsanitize=fuzzer)
else()
    add_executable(voxel-fuzz quick/main.c)
    add_library(fuzz_guided_main OBJECT guided/main.c) # so that every build and the linters see it
    target_link_libraries(fuzz_guided_main PRIVATE vx_fuzz)
    file(GLOB targets CONFIGURE_DEPENDS targets/*.c)
    foreach(source ${targets})
        get_filename_component(target ${source} NAME_WE)
        add_test(NAME fuzz_${target} COMMAND voxel-fuzz ${target})
        set_tests_properties(fuzz_${target} PROPERTIES LABELS fuzz TIMEOUT 300)
    endforeach()
endif()
target_link_libraries(voxel-fuzz PRIVATE vx_fuzz)
set_target_properties(voxel-fuzz PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
