vx_library(world_tool USES vx_server vx_import)
add_executable(voxel-world main.c)
target_link_libraries(voxel-world PRIVATE vx_world_tool)
