vcl 4.1;
# Written by rackc for dc1. Change the model, not this file.
# Start it with: varnishd -a 10.20.0.5:443 -f FILE

import directors;

probe health {
    .url = "/health";
}

# s11
backend at_10_20_0_11 {
    .host = "10.20.0.11";
    .port = "8080";
    .probe = health;
}

sub vcl_init {
    new pool = directors.round_robin();
    pool.add_backend(at_10_20_0_11);
}

sub vcl_recv {
    set req.backend_hint = pool.backend();
}
