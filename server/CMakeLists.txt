vx_library(server USES vx_proto vx_world)

add_executable(voxeld daemon/main.c)
target_link_libraries(voxeld PRIVATE vx_server)
