file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(voxel-bench ${sources})
target_link_libraries(voxel-bench PRIVATE vx_bot vx_server)

# With valgrind's header, `scale` can tell callgrind which steps to count.
find_path(CALLGRIND_INCLUDE_DIR valgrind/callgrind.h)
if(CALLGRIND_INCLUDE_DIR)
    set_source_files_properties(scale.c PROPERTIES COMPILE_DEFINITIONS VX_HAS_CALLGRIND)
endif()
