add_dependencies(${target} standin_kubelet)
