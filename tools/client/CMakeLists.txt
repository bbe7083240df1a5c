vx_library(client USES vx_proto vx_world)

# The installed library. It exports what client.h declares, and nothing else of the engine.
# That header's structs may change with the minor version, so the soname carries it.
add_library(voxeld-client SHARED $<TARGET_OBJECTS:vx_client>)
target_link_libraries(voxeld-client PRIVATE vx_proto vx_world)
set_target_properties(voxeld-client PROPERTIES VERSION ${PROJECT_VERSION}
                      SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

# Paths are relative to the .pc file, since `cmake --install --prefix` chooses them later.
file(RELATIVE_PATH pc_to_headers ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
     ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(voxeld-client.pc.in voxeld-client.pc @ONLY)

install(TARGETS voxeld-client LIBRARY COMPONENT client)
install(FILES client.h digging.h faces.h items.h sky.h transfers.h ui.h worlds.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/voxeld COMPONENT client)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/voxeld-client.pc
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig COMPONENT client)
