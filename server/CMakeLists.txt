set(VX_QUICKJS_PREFIX ${PROJECT_SOURCE_DIR}/build/quickjs/usr CACHE PATH
    "Where QuickJS is, if the system does not have it; tools/dev unpacks it here")
find_path(QUICKJS_INCLUDE_DIR quickjs.h HINTS ${VX_QUICKJS_PREFIX}/include PATH_SUFFIXES quickjs
          REQUIRED)
find_library(QUICKJS_LIBRARY libquickjs.a PATH_SUFFIXES quickjs REQUIRED
             HINTS ${VX_QUICKJS_PREFIX}/lib/${CMAKE_LIBRARY_ARCHITECTURE} ${VX_QUICKJS_PREFIX}/lib)

# The engine's functions get a prefix, so that the host reaches them only through
# scripts/sandbox/crossing.c. Those that only read or set a field are left alone.
file(READ ${QUICKJS_INCLUDE_DIR}/quickjs.h header)
string(REGEX MATCHALL "[ *](__JS|JS|js)_[A-Za-z0-9_]+\\(" functions "${header}")
list(TRANSFORM functions REPLACE "[ *(]" "")
list(REMOVE_DUPLICATES functions)
list(FILTER functions EXCLUDE REGEX "^JS_[GS]et(Context|Runtime)?Opaque$")
list(REMOVE_ITEM functions JS_GetClassID JS_IsConstructor JS_IsError JS_IsFunction JS_IsJobPending
     JS_NewClassID JS_PromiseState JS_SetGCThreshold JS_SetHostPromiseRejectionTracker
     JS_SetInterruptHandler JS_SetMaxStackSize JS_SetModuleLoaderFunc JS_UpdateStackTop js_free_rt)
list(TRANSFORM functions REPLACE ".+" "\\0 quickjs_\\0\n")
string(JOIN "" functions ${functions})
set(prefixes ${CMAKE_CURRENT_BINARY_DIR}/quickjs_prefixes.txt)
file(CONFIGURE OUTPUT ${prefixes} CONTENT "${functions}")

set(renames ${CMAKE_CURRENT_SOURCE_DIR}/scripts/quickjs_symbols.txt)
set(quickjs ${CMAKE_CURRENT_BINARY_DIR}/libquickjs.a)
add_custom_command(OUTPUT ${quickjs} DEPENDS ${QUICKJS_LIBRARY} ${renames} ${prefixes}
                   COMMAND ${CMAKE_OBJCOPY} --redefine-syms=${renames} --redefine-syms=${prefixes}
                           ${QUICKJS_LIBRARY} ${quickjs})
add_custom_target(repeatable_quickjs DEPENDS ${quickjs})

vx_library(server USES vx_proto vx_world ${quickjs} m ${CMAKE_DL_LIBS}
           PACKAGES sleef libsystemd libmicrohttpd)
add_dependencies(vx_server repeatable_quickjs)
target_include_directories(vx_server SYSTEM PUBLIC ${QUICKJS_INCLUDE_DIR})

add_executable(voxeld daemon/main.c)
target_link_libraries(voxeld PRIVATE vx_server)

install(FILES modules/module.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/voxeld COMPONENT modules)
