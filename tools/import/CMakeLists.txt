vx_library(import USES vx_world PACKAGES zlib)
