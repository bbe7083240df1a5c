add_executable(voxelctl main.c attachment.c)
# vx_server is only for the text of its command table; none of its code is linked in.
target_link_libraries(voxelctl PRIVATE vx_proto vx_server)
