file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(voxel-docs ${sources})
target_link_libraries(voxel-docs PRIVATE vx_server vx_bot)
# For the tables of the other programs, whose libraries may not have been built.
target_include_directories(voxel-docs PRIVATE ${PROJECT_SOURCE_DIR})
