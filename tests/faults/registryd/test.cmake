target_sources(${target} PRIVATE cluster/registryd/ecr_mock.c)
