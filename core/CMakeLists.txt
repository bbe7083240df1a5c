vx_library(core USES Threads::Threads m PACKAGES libuv inih jansson physfs libxxhash libzstd)
target_compile_definitions(vx_core PUBLIC VX_VERSION="${PROJECT_VERSION}")
if(VX_HARDEN) # a package must not look for its data where it was built
    set(fallback ${CMAKE_INSTALL_FULL_DATADIR}/voxeld)
else()
    set(fallback ${PROJECT_SOURCE_DIR}/config)
endif()
set_source_files_properties(dirs.c PROPERTIES COMPILE_DEFINITIONS VX_FALLBACK_DATA_DIR="${fallback}")
