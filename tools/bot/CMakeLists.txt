vx_library(bot USES vx_client)
add_executable(voxel-bot main.c)
target_link_libraries(voxel-bot PRIVATE vx_bot)
