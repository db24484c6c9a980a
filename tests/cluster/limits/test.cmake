add_dependencies(${target} watchbilld tappd cloudsyncd kubectl-watchbill)
