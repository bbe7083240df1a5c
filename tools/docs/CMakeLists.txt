file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(voxel-docs ${sources})
target_link_libraries(voxel-docs PRIVATE vx_server vx_bot)
