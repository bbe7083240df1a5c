option(VX_VIEW "Build voxel-view if SDL2 and libspng are there" ON)
pkg_check_modules(view_needs QUIET sdl2 spng)
if(NOT VX_VIEW OR NOT view_needs_FOUND)
    message(STATUS "voxel-view is left out; it needs VX_VIEW, SDL2 and libspng")
    return()
endif()

vx_library(view USES vx_client vx_server PACKAGES sdl2 spng)
