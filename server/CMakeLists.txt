vx_library(server USES vx_proto vx_world)
