add_dependencies(${target} registryd watchbilld)
