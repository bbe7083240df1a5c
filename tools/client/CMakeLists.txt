vx_library(client USES vx_proto vx_world)
