file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(voxel-bench ${sources})
target_link_libraries(voxel-bench PRIVATE vx_bot vx_server)
add_dependencies(voxel-bench voxeld voxelctl)
