add_executable(voxelctl main.c)
target_link_libraries(voxelctl PRIVATE vx_server)
