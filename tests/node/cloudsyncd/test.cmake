add_dependencies(${target} watchbilld)
