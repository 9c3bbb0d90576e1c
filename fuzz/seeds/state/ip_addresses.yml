10.78.0.20: {used-by: server, host: demo-main-worker0007, server-id: worker1, free: false}
10.78.0.3: {used-by: vip lb, host: demo-main-vip-lb-mgmt, server-id: null, free: false}
10.78.0.91: {used-by: '', host: '', free: true}
