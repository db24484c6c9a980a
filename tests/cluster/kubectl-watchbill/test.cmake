add_dependencies(${target} registryd tappd upgraded kcpd onecloudd standin_kubelet)
