set(VX_QUICKJS_PREFIX ${PROJECT_SOURCE_DIR}/build/quickjs/usr CACHE PATH
    "Where QuickJS is, if the system does not have it; tools/dev unpacks it here")
find_path(QUICKJS_INCLUDE_DIR quickjs.h HINTS ${VX_QUICKJS_PREFIX}/include PATH_SUFFIXES quickjs
          REQUIRED)
find_library(QUICKJS_LIBRARY libquickjs.a PATH_SUFFIXES quickjs REQUIRED
             HINTS ${VX_QUICKJS_PREFIX}/lib/${CMAKE_LIBRARY_ARCHITECTURE} ${VX_QUICKJS_PREFIX}/lib)

vx_library(server USES vx_proto vx_world ${QUICKJS_LIBRARY} m)
target_include_directories(vx_server SYSTEM PUBLIC ${QUICKJS_INCLUDE_DIR})

add_executable(voxeld daemon/main.c)
target_link_libraries(voxeld PRIVATE vx_server)
