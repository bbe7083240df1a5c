vx_library(support USES vx_core PkgConfig::cmocka)
target_compile_definitions(vx_support PUBLIC VX_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
