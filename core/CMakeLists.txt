vx_library(core USES Threads::Threads m PACKAGES libuv inih jansson physfs libxxhash libzstd)
target_compile_definitions(vx_core PUBLIC VX_VERSION="${PROJECT_VERSION}")
