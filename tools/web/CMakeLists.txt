vx_library(web USES vx_proto PACKAGES libmicrohttpd)
add_executable(voxel-web main.c)
target_link_libraries(voxel-web PRIVATE vx_web)
