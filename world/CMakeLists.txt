vx_library(world USES vx_core PACKAGES lmdb sndfile ogg)
