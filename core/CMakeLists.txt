vx_library(core USES Threads::Threads m ${CMAKE_DL_LIBS} PACKAGES libuv inih jansson libxxhash libzstd spng)
# zip.c loads libzip when it meets a zip, by the name that linking would have recorded.
pkg_check_modules(libzip REQUIRED libzip)
execute_process(COMMAND ${CMAKE_OBJDUMP} -p ${libzip_LINK_LIBRARIES} OUTPUT_VARIABLE headers)
string(REGEX MATCH "libzip\\.so\\.[0-9]+" soname "${headers}")
set_source_files_properties(zip.c PROPERTIES COMPILE_DEFINITIONS VX_LIBZIP="${soname}"
                            INCLUDE_DIRECTORIES "${libzip_INCLUDE_DIRS}")
target_compile_definitions(vx_core PUBLIC VX_VERSION="${PROJECT_VERSION}")
if(VX_HARDEN) # a package must not look for its data where it was built
    set(fallback ${CMAKE_INSTALL_FULL_DATADIR}/voxeld)
else()
    set(fallback ${PROJECT_SOURCE_DIR}/config)
endif()
set_source_files_properties(dirs.c PROPERTIES COMPILE_DEFINITIONS VX_FALLBACK_DATA_DIR="${fallback}")
