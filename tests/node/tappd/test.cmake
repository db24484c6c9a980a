add_dependencies(${target} registryd)
