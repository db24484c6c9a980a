add_dependencies(${target} sampled)
