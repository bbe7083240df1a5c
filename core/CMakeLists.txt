vx_library(core USES Threads::Threads m PACKAGES libuv inih jansson physfs libxxhash libzstd)
target_compile_definitions(vx_core PUBLIC VX_VERSION="${PROJECT_VERSION}")
set_source_files_properties(dirs.c PROPERTIES
    COMPILE_DEFINITIONS VX_SOURCE_DATA_DIR="${PROJECT_SOURCE_DIR}/config")
