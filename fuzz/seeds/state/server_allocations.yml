control1: {cp_name: main, cluster_name: control, member_id: 1, state: allocated}
worker1: {cp_name: main, resource_name: worker, member_id: 7, state: deleted}
