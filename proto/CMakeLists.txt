vx_library(proto USES vx_core PACKAGES libenet libsodium)

# ENet calls the functions of enet_platform.c in place of its own, if the program exports them.
target_link_options(vx_proto INTERFACE LINKER:--export-dynamic-symbol=enet_*)
target_link_libraries(vx_proto PUBLIC ${CMAKE_DL_LIBS})
