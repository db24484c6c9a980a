add_dependencies(${target} registryd tappd upgraded)
