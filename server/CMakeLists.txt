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

# Makes server/NAME the library vx_server_NAME. It can include only the floors that it USES and
# what those use, so an include of a higher floor or of a neighbour does not build.
function(vx_floor name)
    cmake_parse_arguments(ARG "" "" "USES;FILES;LIBRARIES;PACKAGES" ${ARGN})
    set(content FOLDER ${name} AS server/${name})
    if(ARG_FILES)
        set(content FILES ${ARG_FILES} AS server)
    endif()
    list(TRANSFORM ARG_USES PREPEND vx_server_)
    vx_library(server_${name} ${content} USES ${ARG_USES} vx_proto vx_world ${ARG_LIBRARIES}
               PACKAGES ${ARG_PACKAGES})
endfunction()

# The floors, from the lowest up. docs/internals/architecture.md says what each owns.
vx_floor(settings)
vx_floor(tape)
vx_floor(stats)
vx_floor(remote)
vx_floor(snapshots)

vx_floor(network USES snapshots)
vx_floor(accounts USES settings tape)
vx_floor(assets USES settings tape)
vx_floor(database USES settings LIBRARIES ${CMAKE_DL_LIBS})
# Only its header: the library is loaded when a server has a database.
find_path(LIBPQ_INCLUDE_DIR libpq-fe.h PATH_SUFFIXES postgresql REQUIRED)
target_include_directories(vx_server_database SYSTEM PUBLIC ${LIBPQ_INCLUDE_DIR})

vx_floor(game USES accounts assets stats)
vx_floor(backup USES accounts)

vx_floor(worlds USES game)
vx_floor(ui USES game)

vx_floor(cluster USES worlds database)
set(cluster ${CMAKE_CURRENT_SOURCE_DIR}/cluster)
file(GLOB schema_files CONFIGURE_DEPENDS ${cluster}/schema/*.sql)
set(schema ${CMAKE_CURRENT_BINARY_DIR}/cluster_schema.c)
add_custom_command(OUTPUT ${schema} DEPENDS ${schema_files} ${cluster}/embed_schema.cmake
                   COMMAND ${CMAKE_COMMAND} -DFOLDER=${cluster}/schema -DOUTPUT=${schema}
                           -P ${cluster}/embed_schema.cmake)
target_sources(vx_server_cluster PRIVATE ${schema})

vx_floor(replication USES ui worlds network)
vx_floor(editor USES worlds)
vx_floor(map USES worlds)
vx_floor(command USES cluster)

vx_floor(sessions USES replication command)

vx_floor(transfers USES sessions)

vx_floor(scripts USES transfers editor LIBRARIES ${quickjs} m PACKAGES sleef)
add_dependencies(vx_server_scripts repeatable_quickjs)
target_include_directories(vx_server_scripts SYSTEM PUBLIC ${QUICKJS_INCLUDE_DIR})
vx_floor(modules USES worlds LIBRARIES ${CMAKE_DL_LIBS})

vx_floor(admin USES map scripts modules backup)

vx_floor(top USES admin FILES parts.h server.c server.h startup.c)

vx_floor(daemon USES top remote PACKAGES libsystemd libmicrohttpd)
vx_floor(replay USES top)

# For tools and tests, which may use any floor.
add_library(vx_server INTERFACE)
target_link_libraries(vx_server INTERFACE vx_server_daemon vx_server_replay)

add_executable(voxeld daemon/main.c)
target_link_libraries(voxeld PRIVATE vx_server_daemon)

install(FILES modules/module.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/voxeld COMPONENT modules)
