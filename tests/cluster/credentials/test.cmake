add_dependencies(${target} watchbilld registryd tappd upgraded cloudsyncd kcpd onecloudd kubectl-watchbill)
