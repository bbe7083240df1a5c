pkg_check_modules(world_tool_needs REQUIRED IMPORTED_TARGET spng)
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(voxel-world ${sources})
target_link_libraries(voxel-world PRIVATE vx_server PkgConfig::world_tool_needs)
