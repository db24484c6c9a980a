add_dependencies(${target} onecloudd)
